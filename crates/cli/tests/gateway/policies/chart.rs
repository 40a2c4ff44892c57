use super::Folder;
use crate::support::repository;

/// A misspelt variable would be ignored in silence.
#[test]
fn every_variable_that_the_chart_sets_is_a_flag_of_its_component() {
    for component in ["controller", "gateway", "egress"] {
        let help = Folder::with(&[]).run(&format!("{component} --help")).stdout;
        let path = repository().join(format!("charts/cloche/templates/{component}.yaml"));
        let template = std::fs::read_to_string(path).unwrap();
        let names: Vec<_> = template.split('"').filter(|it| it.starts_with("CLOCHE_")).collect();
        assert!(names.len() > 5, "{component}");
        for name in names {
            let is_flag = ["=", "]"].iter().any(|end| help.contains(&format!("env: {name}{end}")));
            assert!(is_flag, "cloche {component} does not read {name}");
        }
    }
}
