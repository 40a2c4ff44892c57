use super::Folder;
use crate::support::repository;

/// A misspelt variable would be ignored in silence.
#[test]
fn every_variable_that_the_chart_sets_is_a_flag_of_its_component() {
    let read = |name: &str| {
        std::fs::read_to_string(repository().join("charts/cloche/templates").join(name)).unwrap()
    };
    // The controller has nothing to drain, and no value that would set this.
    let shared = read("_workload.tpl");
    for (component, template) in [
        ("controller", read("controller.yaml") + &shared.replace("CLOCHE_DRAIN_TIMEOUT", "")),
        ("gateway", read("gateway.yaml") + &shared),
        ("egress", read("egress.yaml") + &shared),
        ("tunnel", read("_tunnel.tpl")),
    ] {
        let help = Folder::with(&[]).run(&format!("{component} --help")).stdout;
        let names: Vec<_> = template.split('"').filter(|it| it.starts_with("CLOCHE_")).collect();
        assert!(names.len() > 5, "{component}");
        for name in names {
            let is_flag = ["=", "]"].iter().any(|end| help.contains(&format!("env: {name}{end}")));
            assert!(is_flag, "cloche {component} does not read {name}");
        }
    }
}
