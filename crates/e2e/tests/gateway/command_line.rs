//! Start-up refusals, `policy check` and `completions`.

use std::process::Stdio;
use std::sync::mpsc::RecvTimeoutError;

use cloche_testkit::{DEADLINE, cloche};
use rustix::process::{Pid, Signal, kill_process};

const POLICIES: &str = "\
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata: {name: default}
spec:
  egress:
    allow:
      - host: localhost
      - host: \"*.shop.test\"
    deny: [ads.shop.test]
    direct: [{cidr: 10.30.0.0/24}]
---
apiVersion: cloche.dev/v1alpha1
kind: BrowserPolicy
metadata: {name: closed}
spec: {}
";

/// Runs in a folder that holds `good.yaml`, `bad.yaml` and `empty`. Gives the code and all output.
fn run(line: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let bad = POLICIES.replace("deny:", "denny:");
    for (name, text) in [("good.yaml", POLICIES), ("bad.yaml", &bad), ("empty", "\n")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = cloche();
    command.current_dir(&folder).env("CLOCHE_LISTEN", "127.0.0.1:0");
    command.args(line.split(' ')).stdin(Stdio::null());
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (pid, (ended, end)) = (Pid::from_child(&child), std::sync::mpsc::channel::<()>());
    // A server that starts when it should not would never end.
    std::thread::spawn(move || {
        if end.recv_timeout(DEADLINE) == Err(RecvTimeoutError::Timeout) {
            let _ = kill_process(pid, Signal::TERM);
        }
    });
    let output = child.wait_with_output().unwrap();
    drop(ended);
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn policy_check_gives_the_verdict_and_its_rule() {
    for (arguments, code, says) in [
        ("good.yaml", 0, "valid: policy \"closed\" reaches nothing"),
        ("good.yaml https://WWW.Shop.test./a", 0, "egress.allow[1] (host \"*.shop.test\""),
        ("good.yaml http://10.30.0.9/", 0, "egress.direct[0]"),
        ("good.yaml http://localhost/", 0, "egress.allow[0]"),
        ("good.yaml http://localhost/ --cluster", 1, "loopback"),
        ("good.yaml https://shop.test/", 1, "not in egress.allow"),
        ("good.yaml https://www.shop.test:8443/", 1, "ports [80, 443]"),
        ("good.yaml https://ads.shop.test/", 1, "egress.deny"),
        ("good.yaml http://www.shop.test@evil.test/", 1, "evil.test is not"),
        ("good.yaml file:///etc/passwd", 1, "only http and https"),
        ("good.yaml https://www.shop.test/ --name closed", 1, "which is empty"),
        ("good.yaml --name other", 2, "no policy \"other\""),
        ("good.yaml www.shop.test", 2, "not a full address"),
        ("bad.yaml https://www.shop.test/", 2, "bad.yaml:9: spec.egress"),
        ("missing.yaml", 2, "cannot read missing.yaml"),
        ("empty", 2, "empty"),
    ] {
        let (got, said) = run(&format!("policy check {arguments}"));
        assert!(got == code && said.contains(says), "{arguments}: {got}: {said}");
    }
}

#[test]
fn a_wrong_setting_stops_the_start_and_says_what_to_do() {
    for (line, says) in [
        ("serve --policy bad.yaml", "bad.yaml:9: spec.egress"),
        ("mcp --policy bad.yaml", "denny"),
        ("serve --policy good.yaml --allow a.test", "comes from both"),
        ("serve --policy good.yaml --policy good.yaml", "comes from both"),
        ("serve --allow https://a.test/", "no scheme, port or path"),
        ("serve --allow a*.test", "wildcard"),
        ("serve --allow localhost:3000,8080", "localhost:3000,localhost:8080"),
        ("serve --allow 0x7f.1", "would mean 127.0.0.1"),
        ("serve --actions sometimes", "not an action mode"),
        ("serve --audit-retention never", "or forever"),
        ("serve --grant everything", "not a grant"),
        ("serve --listen 0.0.0.0:0", "no authentication"),
        ("serve --listen [::]:0", "no authentication"),
        ("serve --token=", "a token is empty"),
        ("serve --token-file empty", "holds no token"),
        ("serve --chromium ./missing", "missing"),
        ("serve --data-dir good.yaml/inside", "--data-dir"),
        ("mcp --url http://127.0.0.1:1 --allow a.test", "cannot be used with"),
    ] {
        let (code, said) = run(line);
        assert!(code != 0 && said.contains(says) && !said.contains("listening"), "{line}: {said}");
    }
}

#[test]
fn completions_know_the_flags() {
    let (code, script) = run("completions bash");
    assert!(code == 0 && script.contains("--tool-profile"), "{script}");
}
