use std::process::Command;

use cloche_testkit::servers::free_port;
use cloche_testkit::{Gateway, http, repository};
use serde_json::{Value, json};

use super::Folder;

fn rendered(values: &str) -> Vec<Value> {
    let script = r#". tests/cluster/tools.sh; need helm
        helm template cloche charts/cloche --kube-version 1.34.0 --set "$0""#;
    let helm = Command::new("bash").args(["-c", script, values]).current_dir(repository()).output();
    let helm = helm.unwrap();
    assert!(helm.status.success(), "{}", String::from_utf8_lossy(&helm.stderr));
    let text = String::from_utf8(helm.stdout).unwrap();
    text.split("\n---\n").map(|document| serde_yaml::from_str(document).unwrap()).collect()
}

#[tokio::test]
async fn the_port_that_an_ingress_or_a_route_leads_to_has_no_metrics_and_the_scraped_one_has() {
    let all = rendered(
        "ingress.enabled=true,ingress.host=a.test,httpRoute.enabled=true,httpRoute.host=a.test,\
         httpRoute.parentRefs[0].name=edge,monitoring.serviceMonitor.enabled=true",
    );
    let spec = |kind: &str, name: &str| {
        let is_it = |it: &&Value| it["kind"] == kind && it["metadata"]["name"] == name;
        &all.iter().find(is_it).expect(name)["spec"]
    };
    let ingress = &spec("Ingress", "cloche-gateway")["rules"][0]["http"]["paths"][0]["backend"];
    let route = &spec("HTTPRoute", "cloche-gateway")["rules"][0]["backendRefs"][0];
    assert_eq!([&ingress["service"]["name"], &route["name"]], ["cloche-gateway"; 2]);
    assert_eq!(
        spec("Service", "cloche-gateway")["ports"],
        json!([{ "name": "http", "port": 8000 }])
    );
    let scraped = json!({ "name": spec("ServiceMonitor", "cloche-monitor")["endpoints"][0]["port"], "port": 8080 });
    for service in ["cloche-metrics", "cloche-controller", "cloche-egress"] {
        assert!(
            spec("Service", service)["ports"].as_array().unwrap().contains(&scraped),
            "{service}"
        );
    }
    let variables =
        &spec("Deployment", "cloche-gateway")["template"]["spec"]["containers"][0]["env"];
    let apart = json!({ "name": "CLOCHE_METRICS_LISTEN", "value": "0.0.0.0:8080" });
    assert!(variables.as_array().unwrap().contains(&apart));

    let apart = format!("127.0.0.1:{}", free_port());
    let gateway = Gateway::start_with(&[], &[("CLOCHE_METRICS_LISTEN", &apart)]);
    assert_eq!(gateway.rest("GET /metrics", Value::Null).await.0, 404);
    let get = async |path| http().get(format!("http://{apart}{path}")).send().await.unwrap();
    let metrics = get("/metrics").await.text().await.unwrap();
    assert!(metrics.contains(r#"cloche_http_responses_total{status="404"} 1"#), "{metrics}");
    assert_eq!(get("/sessions").await.status(), 404);
}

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
