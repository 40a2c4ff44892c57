//! The browser image's binary.

use std::process::Command;

#[test]
fn it_takes_the_commands_that_a_pod_runs_and_no_other() {
    let takes = |command| {
        let help =
            Command::new(env!("CARGO_BIN_EXE_cloche-browser")).args([command, "--help"]).output();
        help.is_ok_and(|help| help.status.success())
    };
    assert_eq!(["browser", "document-text", "serve"].map(takes), [true, true, false]);
}
