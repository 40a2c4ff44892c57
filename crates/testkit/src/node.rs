//! Scripts under `tests/` that play a client or a person.

use tokio::process::Command;
use tokio::time::timeout;

use super::{DEADLINE, repository};

/// `script` is a path from `tests/`.
pub fn node(script: &str) -> Command {
    let mut node = Command::new("node");
    node.arg(repository().join("tests").join(script)).kill_on_drop(true);
    node
}

/// Runs it to its end, which must be a good one, and gives what it printed.
pub async fn printed(node: &mut Command) -> String {
    let output = timeout(4 * DEADLINE, node.output()).await;
    let output = output.expect("the script did not end").expect("this test needs node");
    let arguments = Vec::from_iter(node.as_std().get_args());
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
