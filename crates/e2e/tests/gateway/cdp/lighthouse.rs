//! Real Lighthouse, against the session's own browser.

use cloche_testkit::{Site, repository};
use reqwest::Method;
use serde_json::{Value, json};

use super::gateway;

const FLAGS: [&str; 4] = ["--actions", "read-only", "--grant", "diagnostics"];

#[tokio::test]
async fn lighthouse_audits_a_page_under_the_policy_and_leaves_the_session_as_it_was() {
    let (site, unlisted) = (Site::start(), Site::start());
    let programs = repository().join("node_modules/.bin");
    assert!(programs.join("lighthouse").exists(), "this test needs Lighthouse. Run: npm ci");
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let gateway = gateway(&site, &FLAGS, &[("PATH", &path)]);
    let page = format!(
        "<button class='ada@example.com'></button><img src='{}'>
        <script>fetch('/sink/write', {{method: 'POST'}}); new Image().src = '/sink/visit' + (localStorage.n = +(localStorage.n ?? 0) + 1)
        //# sourceMappingURL=/sink/map
        </script>",
        unlisted.url("/sink/picture")
    );
    let id = gateway.open(json!({ "start_url": site.put("audited", &page).await })).await;
    let outside = json!({ "url": unlisted.url("/sink/page") });
    gateway.fails(&id, "browser_lighthouse", outside, "blocked_by_policy").await;

    let text = gateway.ok(&id, "browser_lighthouse", json!({ "device": "desktop" })).await;
    assert!(text.contains("accessibility/button-name") && text.contains("first-content"), "{text}");
    let link = text.split_whitespace().find_map(|word| word.strip_prefix(&gateway.url)).unwrap();
    let report = gateway.request(Method::GET, link).send().await.unwrap().text().await.unwrap();
    assert!(report.contains("[hidden]") && !report.contains("ada@example.com"));
    let report: Value = report.parse().unwrap();
    for category in ["performance", "accessibility", "best-practices", "seo"] {
        let score = report["categories"][category]["score"].as_f64();
        let score = (score.unwrap_or_else(|| panic!("{category}: {text}")) * 100.0).round();
        assert!(text.contains(&format!("{category} {score}")), "{text}");
    }
    assert_eq!(site.recorded("sink").await, ["GET /sink/visit1", "GET /sink/visit2"]);
    assert_eq!(unlisted.outcomes().await["events"], json!({}));
    let tabs = async || gateway.rest(&format!("GET /sessions/{id}/tabs"), Value::Null).await.1;
    cloche_testkit::eventually("its tab closed", async || tabs().await[1].is_null()).await;
    assert_eq!(tabs().await[0]["url"], site.url("/own/audited"));
}

#[tokio::test]
async fn without_lighthouse_the_error_says_how_to_install_it() {
    let path = std::env::var_os("PATH").unwrap();
    let without = std::env::split_paths(&path).filter(|it| !it.join("lighthouse").exists());
    let path = std::env::join_paths(without).unwrap().into_string().unwrap();
    let gateway = gateway(&Site::start(), &FLAGS, &[("PATH", &path)]);
    let id = gateway.open(json!({})).await;
    let text = gateway.fails(&id, "browser_lighthouse", json!({}), "unavailable").await;
    assert!(text.contains("npm install -g lighthouse"), "{text}");
}
