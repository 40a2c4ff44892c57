//! How each vendor's program is run with its own tools off, and how its output is read.
//!
//! Written for codex 0.177, claude 2.1 and gemini 0.72. One that does not know a flag fails.

use std::path::PathBuf;
use std::time::Duration;

use cloche_policy::redaction::Scrubber;
use cloche_protocol::clip;
use serde_json::Value;
use tokio::process::Command;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::process::{self, Finished};
use super::{Output, Problem};
use crate::Provider;
use crate::text::object_in;

/// For one prompt, its wait for a turn included.
pub(super) const DEADLINE: Duration = Duration::from_secs(180);
/// Each takes hundreds of megabytes.
static RUNNING: Semaphore = Semaphore::const_new(4);

/// What any program needs to start, to find its sign-in and to reach its vendor. No API key is among
/// them: a CLI would bill it in place of the subscription. Gemini's gets its key, since personal
/// accounts can no longer sign in there.
const VARIABLES: &str = "PATH HOME USER LANG XDG_CONFIG_HOME XDG_RUNTIME_DIR \
    DBUS_SESSION_BUS_ADDRESS HTTPS_PROXY https_proxy NO_PROXY no_proxy SSL_CERT_FILE \
    NODE_EXTRA_CA_CERTS";

const CODEX: &str = "exec --json --ephemeral --ignore-user-config --ignore-rules \
    --skip-git-repo-check --sandbox read-only -c approval_policy=never -c web_search=disabled \
    -c agents.enabled=false";
const CODEX_FEATURES: &str = "shell_tool unified_exec shell_snapshot code_mode_host view_image apps \
    plugins hooks multi_agent browser_use computer_use image_generation goals sleep_tool \
    tool_suggest unbounded_connection_retries";
const CLAUDE: &str = "--print --output-format json --strict-mcp-config --safe-mode \
    --disable-slash-commands --no-session-persistence --permission-mode dontAsk";
const GEMINI: &str =
    "--output-format json --skip-trust --extensions none --allowed-mcp-server-names none";
const GEMINI_POLICY: &str = "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n";
const GEMINI_ADVICE: &str = "Google has closed its sign-in to personal accounts. Set GEMINI_API_KEY, \
    and choose the key with /auth in `gemini`, or sign in there with a Code Assist licence.";
const ORDER: &str = "Answer in the format that you are asked for.";

fn name(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAi => "codex",
        Provider::Claude => "claude",
        Provider::Gemini => "gemini",
    }
}

pub(super) fn login_command(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAi => "codex login",
        Provider::Claude => "claude auth login",
        Provider::Gemini => "gemini",
    }
}

pub(super) fn find(provider: Provider) -> Result<PathBuf, String> {
    let (name, login) = (name(provider), login_command(provider));
    which::which(name)
        .map_err(|_| format!("{name} is not on the PATH. Install it, and sign in with `{login}`."))
}

pub(super) async fn ask(
    provider: Provider,
    model: Option<&str>,
    prompt: &str,
) -> Result<Output, Problem> {
    let program = find(provider).map_err(Problem::Failed)?;
    let run = async {
        let _turn = RUNNING.acquire().await;
        let folder = tempfile::Builder::new().prefix("cloche-model-").tempdir()?;
        let (empty, policy) = (folder.path().join("empty"), folder.path().join("deny.toml"));
        std::fs::create_dir(&empty)?;
        let mut command = Command::new(program);
        command.env_clear().current_dir(empty);
        let own = match provider {
            Provider::OpenAi => {
                command.args(CODEX.split(' '));
                for feature in CODEX_FEATURES.split(' ') {
                    command.arg("-c").arg(format!("features.{feature}=false"));
                }
                "CODEX_HOME"
            }
            Provider::Claude => {
                command.args(CLAUDE.split(' ')).args(["--tools", "", "--system-prompt", ORDER]);
                "CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN"
            }
            Provider::Gemini => {
                std::fs::write(&policy, GEMINI_POLICY)?;
                command.args(GEMINI.split(' ')).args(["--prompt", ORDER]);
                command.arg("--policy").arg(&policy).arg("--admin-policy").arg(&policy);
                "GEMINI_CLI_HOME GOOGLE_CLOUD_PROJECT GEMINI_API_KEY"
            }
        };
        let names = VARIABLES.split(' ').chain(own.split(' '));
        command.envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.args(model.map(|model| format!("--model={model}")));
        process::run(command, inert(provider, prompt).as_bytes()).await
    };
    let finished = timeout(DEADLINE, run).await.map_err(|_| Problem::Late)?;
    let name = name(provider);
    let finished = finished.map_err(|cause| Problem::Failed(format!("{name} failed: {cause}.")))?;
    read(provider, &finished).map_err(|cause| {
        let secrets = ["CLAUDE_CODE_OAUTH_TOKEN", "GEMINI_API_KEY"].map(std::env::var);
        let secrets = secrets.into_iter().flatten().filter(|it| !it.is_empty());
        let cause = secrets.fold(cause, |cause, secret| cause.replace(&secret, "[key]"));
        let advice = match provider {
            Provider::Gemini => GEMINI_ADVICE.to_owned(),
            _ => format!(
                "Check that it is up to date, and signed in with `{}`.",
                login_command(provider)
            ),
        };
        let cause = clip(&Scrubber::default().text(&cause), 300);
        Problem::Failed(format!("{name} failed ({cause}). {advice}"))
    })
}

/// Even with their tools off, these programs act on a prompt: `@path` attaches that file, `$name`
/// loads one of codex's skills, and a leading `/` is a command. A page must not get to say those.
/// Page text is inside JSON strings, where the escapes mean the same to the model.
fn inert(provider: Provider, prompt: &str) -> String {
    let prompt = format!("Your task:\n{}", prompt.replace('@', "\\u0040"));
    if provider == Provider::OpenAi { prompt.replace('$', "\\u0024") } else { prompt }
}

/// The answer, or the program's own words for why there is none.
fn read(provider: Provider, finished: &Finished) -> Result<Output, String> {
    let Finished { success, stdout, stderr } = finished;
    let count = |value: &Value| value.as_u64().unwrap_or(0);
    let whole =
        || object_in(stdout).or_else(|| object_in(stderr)).map_or(Value::Null, Value::Object);
    let (text, error, input_tokens, output_tokens) = match provider {
        Provider::OpenAi => {
            let events = Vec::from_iter(stdout.lines().filter_map(|it| it.parse::<Value>().ok()));
            if used_a_tool(&events, stderr) {
                return Err("its model tried one of its own tools, so its answer is dropped".into());
            }
            let last = |at: &str, kind: &str| {
                let is_it = |event: &&Value| event.pointer(at).is_some_and(|it| it == kind);
                events.iter().rfind(is_it).unwrap_or(&Value::Null)
            };
            let usage = &last("/type", "turn.completed")["usage"];
            (
                last("/item/type", "agent_message")["item"]["text"].clone(),
                last("/type", "turn.failed")["error"]["message"].clone(),
                count(&usage["input_tokens"]),
                count(&usage["output_tokens"]),
            )
        }
        Provider::Claude => {
            let whole = whole();
            let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
            (
                whole["result"].clone(),
                if whole["is_error"] == true { whole["result"].clone() } else { Value::Null },
                inputs.iter().map(|name| count(&whole["usage"][name])).fold(0, u64::saturating_add),
                count(&whole["usage"]["output_tokens"]),
            )
        }
        Provider::Gemini => {
            let whole = whole();
            let sum = |name: &str| {
                let models = whole["stats"]["models"].as_object().into_iter().flatten();
                models.map(|(_, model)| count(&model["tokens"][name])).fold(0, u64::saturating_add)
            };
            let (input, total) = (sum("prompt"), sum("total"));
            let error = whole["error"]["message"].clone();
            (whole["response"].clone(), error, input, total.saturating_sub(input))
        }
    };
    match (text, error) {
        (_, Value::String(error)) => Err(error),
        (Value::String(text), _) if *success => Ok(Output { text, input_tokens, output_tokens }),
        _ => {
            Err(stderr.lines().rfind(|it| !it.trim().is_empty()).unwrap_or("no answer").to_owned())
        }
    }
}

/// No setting takes `apply_patch` from some of codex's models. The sandbox stops its writes, but its
/// errors tell whether a file has a given line, and that must not reach a page.
fn used_a_tool(events: &[Value], stderr: &str) -> bool {
    let mut items = events.iter().filter_map(|event| event["item"]["type"].as_str());
    stderr.contains("codex_core::tools")
        || items.any(|kind| !matches!(kind, "agent_message" | "reasoning" | "error"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_can_name_no_file_skill_or_command_and_keeps_its_meaning() {
        let page = Value::from("mail@example.com \\@/etc/passwd $deploy");
        let sent = inert(Provider::OpenAi, &format!("/logout\n{page}"));
        assert!(!sent.contains(['@', '$']) && !sent.starts_with('/'), "{sent}");
        assert_eq!(sent.lines().last().unwrap().parse::<Value>().unwrap(), page);
    }

    #[test]
    fn an_answer_that_follows_a_use_of_codexs_own_tools_is_dropped() {
        let item = |kind| format!(r#"{{"item":{{"type":"{kind}","text":"hi"}}}}"#);
        let is_kept = |first, stderr: &str| {
            let stdout = format!("{}\n{}", item(first), item("agent_message"));
            read(Provider::OpenAi, &Finished { success: true, stdout, stderr: stderr.into() })
                .is_ok()
        };
        assert!(is_kept("reasoning", ""));
        assert!(!is_kept("file_change", ""));
        assert!(!is_kept("reasoning", "ERROR codex_core::tools::router: error=apply_patch"));
    }

    #[test]
    fn a_failure_is_never_taken_for_an_answer() {
        for (provider, stdout, stderr) in [
            (Provider::Claude, r#"{"is_error":true,"result":"Not logged in"}"#, ""),
            (Provider::OpenAi, r#"{"type":"turn.failed","error":{"message":"Not logged in"}}"#, ""),
            (Provider::Gemini, "", r#"{"error":{"message":"Not logged in"}}"#),
            (Provider::Gemini, r#"{"response":"half"}"#, "Warning\nNot logged in\n"),
        ] {
            let finished =
                Finished { success: false, stdout: stdout.into(), stderr: stderr.into() };
            assert_eq!(read(provider, &finished).unwrap_err(), "Not logged in");
        }
    }
}
