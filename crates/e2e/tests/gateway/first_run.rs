//! What a newcomer is told, on a good start and on the usual slips.

use std::fs;

use cloche_testkit::{Gateway, cloche, eventually};

/// The exit code, and all that was printed.
fn run(words: &[&str]) -> (Option<i32>, String) {
    let output = cloche().args(words).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn start_up_says_what_to_do_next() {
    let gateway = Gateway::start(&[]);
    let (mcp, dashboard) = (format!("{}/mcp", gateway.url), format!("{}/ui/", gateway.url));
    for advice in [mcp.as_str(), &dashboard, "add --allow HOST", "`cloche doctor`"] {
        eventually(advice, async || gateway.log().contains(advice)).await;
    }
}

#[test]
fn a_bare_port_is_refused_with_the_way_to_write_it() {
    let (code, said) = run(&["serve", "--listen", "8001"]);
    assert!(code == Some(2) && said.contains("such as 127.0.0.1:8001"), "{said}");
}

#[test]
fn a_store_that_cannot_open_leaves_no_browser_behind() {
    for command in [&["serve", "--listen", "127.0.0.1:0"][..], &["mcp"]] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("store"), "in the way").unwrap();
        let (code, said) =
            run(&[command, &["--warm-browsers=1", "--data-dir", folder.path().to_str().unwrap()]]
                .concat());
        assert!(code == Some(1) && said.contains("cannot use the store"), "{said}");
        let left = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        assert_eq!(left.filter(|path| path.is_dir()).count(), 0);
    }
}

#[test]
fn the_check_names_the_first_line_of_a_blocklist_that_blocks_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let policy = folder.path().join("policy.yaml");
    let text = "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {name: shop}\n\
                spec: {egress: {denyFrom: [{file: hosts}]}}";
    fs::write(&policy, text).unwrap();
    fs::write(folder.path().join("hosts"), "a.test\r\nb.test\r\nhttps://c.test/\r\n").unwrap();
    let (code, said) = run(&["policy", "check", policy.to_str().unwrap()]);
    assert!(code == Some(0) && said.contains("1 lines skipped. The first is line 3."), "{said}");
}
