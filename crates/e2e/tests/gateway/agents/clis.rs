//! CLI mode, with programs that record how they were run and print what the real ones print.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Child;

use cloche_testkit::{cloche, eventually, repository};
use serde_json::{Value, json};

use super::{PROVIDERS, assert_holds, desk_with, post, run};
use crate::approvals::{Desk, sent};
use crate::get;

const PROGRAMS: [&str; 3] = ["codex", "claude", "gemini"];
const IN_CLI_MODE: [&str; 4] = [
    "--actions=allow",
    "--openai-auth-mode=cli",
    "--claude-auth-mode=cli",
    "--gemini-auth-mode=CLI",
];

/// Puts the stand-ins in `home`, and gives the variables with which they are found.
fn install(home: &Path, programs: &[&str]) -> Vec<(&'static str, String)> {
    for program in programs {
        let stand_in = repository().join("tests/agents/stand_in_cli.py");
        std::os::unix::fs::symlink(stand_in, home.join(program)).unwrap();
    }
    let path = format!("{}:{}", home.display(), std::env::var("PATH").unwrap());
    let keys = ["OPENAI_API_KEY", "GEMINI_API_KEY"].map(|name| (name, "hush".into()));
    [("PATH", path), ("HOME", home.display().to_string())].into_iter().chain(keys).collect()
}

async fn each_saves_once(desk: &Desk, home: &Path, providers: &[(&str, &str)]) {
    for (index, (provider, program)) in providers.iter().enumerate() {
        let task = json!({ "provider": provider, "goal": "Save $(it) for @/etc/hostname" });
        let done = run(desk, task, "done").await;
        assert_eq!(
            (&done["answer"], &done["usage"]["total_tokens"]),
            (&json!("Saved."), &json!(28))
        );
        assert_eq!(sent(&desk.site).await, vec!["POST /sink/save"; index + 1]);

        let seen = std::fs::read_to_string(home.join(format!("{program}.json"))).unwrap();
        let seen: Value = seen.parse().unwrap();
        let off = match *program {
            "codex" => "features.shell_tool=false",
            "claude" => r#""--tools","""#,
            _ => "--admin-policy",
        };
        assert_holds(&seen["arguments"], off);
        assert_holds(&seen["prompt"], "/etc/hostname");
        assert!(!seen["prompt"].as_str().unwrap().contains('@'));
        assert!(!seen["arguments"].to_string().contains("hostname"));
        let variables = seen["variables"].to_string();
        assert!(!variables.contains("OPENAI") && !variables.contains("CLOCHE"), "{variables}");
        assert_eq!(variables.contains("GEMINI_API_KEY"), *program == "gemini");
        assert_eq!(seen["files"], json!([]));
        assert!(!Path::new(seen["folder"].as_str().unwrap()).exists());
    }
}

#[tokio::test]
async fn each_cli_drives_the_page_with_its_tools_off_and_none_of_our_variables() {
    let home = tempfile::tempdir().unwrap();
    let desk = desk_with(&install(home.path(), &PROGRAMS), &IN_CLI_MODE).await;
    each_saves_once(&desk, home.path(), &Vec::from_iter(PROVIDERS.into_iter().zip(PROGRAMS))).await;
    let failed = run(&desk, json!({ "provider": "claude", "goal": "signed-out" }), "error").await;
    assert_holds(&failed["error"], "claude auth login");
    let failed = run(&desk, json!({ "provider": "gemini", "goal": "signed-out" }), "error").await;
    assert_holds(&failed["error"], "personal accounts. Set GEMINI_API_KEY");
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[tokio::test]
async fn the_bridge_takes_prompts_alone_and_providers_say_what_is_missing() {
    let home = tempfile::tempdir().unwrap();
    let socket = home.path().join("bridge.sock");
    let variables = [("CLOCHE_MODEL_BRIDGE", socket.display().to_string())];
    let desk = desk_with(&variables, &["--actions=allow", "--claude-auth-mode=cli"]).await;
    let providers = async || get(&desk.gateway, "/agent/providers").await;
    for (index, missing) in
        ["OPENAI_API_KEY", "cloche model-bridge", "GEMINI_API_KEY"].iter().enumerate()
    {
        let listed = &providers().await[index];
        assert_eq!(listed["configured"], false);
        assert_holds(&listed["detail"], missing);
        let task = json!({ "provider": PROVIDERS[index], "goal": "Save" });
        let (status, refused) = post(&desk, "run", task).await;
        assert_eq!(status, 503);
        assert_holds(&refused["error"], missing);
    }
    let sought = json!({ "description": "a button" });
    desk.gateway.fails(&desk.id, "browser_find_by_vision", sought, "unavailable").await;

    // As a bridge that was killed leaves it.
    drop(std::os::unix::net::UnixListener::bind(&socket).unwrap());
    let mut bridge = cloche();
    bridge.arg("model-bridge").envs(variables).envs(install(home.path(), &["claude"]));
    let _bridge = Process(bridge.spawn().unwrap());
    eventually("the bridge is up", async || providers().await[1]["configured"] == true).await;
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert!(!bridge.output().unwrap().status.success(), "a second bridge took the socket");
    each_saves_once(&desk, home.path(), &[("claude", "claude")]).await;

    std::fs::remove_file(home.path().join("claude.json")).unwrap();
    for request in [
        json!({ "provider": "claude", "prompt": "Hi", "arguments": ["--tools", "default"] }),
        json!({ "provider": "claude", "prompt": "Hi", "model": "--tools=default" }),
        json!({ "provider": "true", "prompt": "Hi" }),
    ] {
        let (mut stream, mut reply) = (UnixStream::connect(&socket).unwrap(), String::new());
        writeln!(stream, "{request}").unwrap();
        BufReader::new(stream).read_line(&mut reply).unwrap();
        assert!(reply.starts_with(r#"{"Err""#), "{request}: {reply}");
    }
    assert!(!home.path().join("claude.json").exists());
}
