//! `cloche call` and `cloche skill`, as an agent with a shell runs them.

use std::path::Path;

use cloche_store::{DataFolder, running};
use cloche_testkit::{Gateway, OPERATOR_TOKEN, Site, cloche, eventually, http, ref_of};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::approvals::{sent, site};
use crate::{get, session_count};

/// A user's data folder, with working folders in it.
struct Shell {
    home: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl Shell {
    fn new(variables: &[(&'static str, &str)]) -> Self {
        let variables = variables.iter().map(|(name, value)| (*name, value.to_string())).collect();
        Self { home: tempfile::tempdir().unwrap(), variables }
    }

    fn data(&self) -> std::path::PathBuf {
        self.home.path().join("data")
    }

    /// Insists on the exit code, and gives all that was printed.
    async fn call(&self, folder: &str, words: &[&str], code: i32) -> String {
        let folder = self.home.path().join(folder);
        std::fs::create_dir_all(&folder).unwrap();
        let mut command = tokio::process::Command::from(cloche());
        command.arg("call").args(words).current_dir(&folder).env("CLOCHE_DATA_DIR", self.data());
        command.env("CLOCHE_PRIVATE_IDLE", "2s").envs(self.variables.iter().cloned());
        let output = command.output().await.unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{words:?}: {said}");
        assert_eq!(folder.read_dir().unwrap().count(), 0);
        said
    }

    fn gateways(&self) -> Vec<running::Gateway> {
        running::gateways(&DataFolder::find(Some(&self.data())).unwrap())
    }
}

fn word_after<'a>(text: &'a str, start: &str) -> &'a str {
    let rest = &text[text.find(start).expect(text) + start.len()..];
    rest.split(|it: char| it.is_whitespace() || "\",;)".contains(it)).next().unwrap()
}

#[tokio::test]
async fn the_first_call_starts_a_private_gateway_that_holds_writes_and_ends_when_idle() {
    let (site, other, shell) = (site().await, Site::start(), Shell::new(&[]));
    let (host, desk) = (site.host(), site.url("/own/desk"));
    let refused = shell.call("work", &["navigate", &desk], 1).await;
    assert!(refused.contains("--allow") && !refused.contains("?code="), "{refused}");
    shell.call("work", &["close"], 0).await;

    let first = ["--allow", &host, "navigate", &desk];
    let (page, again) = tokio::join!(shell.call("work", &first, 0), shell.call("work", &first, 0));
    assert_eq!(shell.gateways().len(), 1, "{page}{again}");
    let page = shell.call("work", &["snapshot"], 0).await;
    let held = shell.call("work", &["click", &ref_of(&page, "Save")], 1).await;
    assert!(held.starts_with("approval_required") && sent(&site).await.is_empty(), "{held}");
    let id = word_after(&held, "/ui/approvals/").trim_end_matches('.');
    let approve = http().post(format!("{}/approvals/{id}/approve", shell.gateways()[0].url));
    assert_eq!(approve.try_clone().unwrap().send().await.unwrap().status(), 403);
    assert_eq!(approve.bearer_auth(OPERATOR_TOKEN).send().await.unwrap().status(), 200);
    assert!(shell.call("work", &["wait_for_approval", id], 0).await.contains("Done /sink/save"));
    assert_eq!(sent(&site).await, ["POST /sink/save"]);

    let (elsewhere, other_host) = (other.url("/sink/page"), other.host());
    shell.call("work", &["navigate", &elsewhere], 1).await;
    let wider = ["--allow", &other_host, "navigate", &elsewhere];
    assert!(shell.call("work", &wider, 2).await.contains("cloche call close"));
    assert!(sent(&other).await.is_empty());
    // Longer than the gateway's idle time, and than an answer takes to turn into a stream.
    shell.call("work", &["wait_for", "--time", "6"], 0).await;
    let picture = shell.call("work", &["take_screenshot"], 0).await;
    assert!(
        std::fs::read(Path::new(word_after(&picture, "Picture: ")))
            .unwrap()
            .starts_with(b"\x89PNG")
    );

    shell.call("work", &["close"], 0).await;
    shell.call("work", &wider, 0).await;
    assert_eq!(sent(&other).await, ["GET /sink/page"]);
    shell.call("work", &["close"], 0).await;
    eventually("the gateway ended", async || shell.gateways().is_empty()).await;
    assert!(cloche_testkit::session_folders(&shell.data()).is_empty());
}

#[tokio::test]
async fn calls_from_one_folder_share_a_session_of_the_named_gateway_and_do_the_main_job() {
    let site = Site::start();
    let flags = ["--allow", &site.host(), "--actions", "allow"];
    let gateway = Gateway::start_with(&flags, &[("CLOCHE_TOKEN", "the-token")]);
    let shell = Shell::new(&[("CLOCHE_URL", &gateway.url), ("CLOCHE_TOKEN", "the-token")]);
    shell.call("one", &["navigate", &site.url("/login")], 0).await;
    let odd = site.put("odd", "<p>a\u{1b}[2Jb\u{9b}c</p>").await;
    shell.call("two", &["navigate", &odd], 0).await;
    assert!(!shell.call("two", &["read"], 0).await.contains(['\u{1b}', '\u{9b}']));
    let fields = json!([{ "target": "[name=user]", "value": "ada" }]).to_string();
    shell.call("one", &["fill_form", &fields], 0).await;
    shell.call("one", &["type", "[name=password]", "fixture-password-7391", "--submit"], 0).await;
    let found = shell.call("one", &["find", "Product 137"], 0).await;
    shell.call("one", &["click", &ref_of(&found, "Add to cart")], 0).await;
    site.passes("cart").await;
    assert_eq!(session_count(&gateway).await, 2);
    assert!(shell.gateways().is_empty());
    assert_ne!(get(&gateway, "/audit/events?action=browser_click").await, Value::Array(Vec::new()));

    assert!(shell.call("one", &["click", "#none"], 1).await.contains("not_found"));
    assert!(shell.call("one", &["navigate"], 2).await.contains("Usage: cloche call navigate URL"));
    assert!(shell.call("one", &["type", "--help"], 0).await.contains("Press Enter after"));
    shell.call("one", &["--allow", "a.test", "snapshot"], 2).await;
    assert!(shell.call("one", &["--token=wrong", "snapshot"], 1).await.contains("CLOCHE_TOKEN"));
    drop(gateway);
    assert!(shell.call("one", &["snapshot"], 1).await.contains("Nothing was sent"));
}

#[tokio::test]
async fn a_private_gateway_that_cannot_start_says_why() {
    let said = Shell::new(&[]).call("work", &["--policy", "missing.yaml", "snapshot"], 1).await;
    assert!(said.contains("missing.yaml") && said.contains("did not start"), "{said}");
}

#[test]
fn the_skill_names_every_tool_and_stays_short() {
    let skill = String::from_utf8(cloche().arg("skill").output().unwrap().stdout).unwrap();
    assert!(
        skill.starts_with("---\nname: cloche\ndescription: ") && skill.len() < 8000,
        "{}",
        skill.len()
    );
    for tool in cloche_tools::catalogue() {
        let name = tool.spec.name.trim_start_matches("browser_");
        assert!(skill.split(['`', ' ', ',', '.']).any(|word| word == name), "{name}");
    }
}
