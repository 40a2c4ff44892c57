//! `cloche call` and `cloche skill`: the catalogue's tools, for an agent that has a shell.
//!
//! ```text
//! words --arguments--> tools/call, on the folder's MCP connection --> CLOCHE_URL, or a private gateway
//! ```

mod arguments;
mod client;
mod folder;
mod private;
mod skill;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use cloche_process::{print, say};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::arguments::Request;
pub use crate::folder::Folder;
pub use crate::private::Registration;
use crate::private::{OtherSettings, Settings};
pub use crate::skill::skill;

const BAD_USAGE: u8 = 2;

#[derive(clap::Args)]
#[command(after_help = "Calls from one folder share a session. `cloche skill` lists the tools. \
    With no --url, the first call starts a private gateway, which also takes the variables of \
    `cloche serve`.\nExit codes: 0 done, 1 refused or failed, 2 bad usage.")]
pub struct Args {
    /// The gateway to call, whose policies then apply
    #[arg(long, env = "CLOCHE_URL", value_parser = cloche_policy::web_url)]
    #[arg(conflicts_with_all = ["policy", "allow", "egress", "actions", "grant"])]
    url: Option<Url>,
    /// The gateway's bearer token. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[command(flatten)]
    settings: Settings,
    /// Where each folder's connection, and a private gateway's store, are kept [default: $XDG_DATA_HOME/cloche]
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// A tool and its arguments, such as: navigate https://example.com/
    #[arg(value_name = "TOOL [ARGUMENT]", required = true, trailing_var_arg = true)]
    words: Vec<String>,
}

pub async fn call(args: Args, stop: CancellationToken) -> anyhow::Result<ExitCode> {
    let request = match arguments::read(&args.words) {
        Ok(Request::Call(name, arguments)) => (name, arguments),
        Ok(Request::Help(text)) => {
            print(text);
            return Ok(ExitCode::SUCCESS);
        }
        Err(problem) => return Ok(bad_usage(problem)),
    };
    let folder = Folder::current(args.data_dir.as_deref())?;
    let exchange = async {
        let (url, _in_use) = match args.url {
            Some(url) => (url, None),
            None => {
                private::gateway(
                    &folder,
                    &args.settings,
                    args.data_dir.as_deref(),
                    request.0 == "browser_close",
                )
                .await?
            }
        };
        client::call(url, args.token.as_deref(), &folder.connection()?, request).await
    };
    let reply = match stop.run_until_cancelled(exchange).await.context("interrupted")? {
        Err(cause) if cause.is::<OtherSettings>() => return Ok(bad_usage(cause)),
        reply => reply?,
    };
    // A page's text must not steer the terminal.
    print(reply.text.replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), " "));
    for (extension, bytes) in &reply.pictures {
        print(format_args!("\nPicture: {}", folder.keep_picture(extension, bytes)?.display()));
    }
    Ok(if reply.is_error { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn bad_usage(problem: impl std::fmt::Display) -> ExitCode {
    say(format_args!("error: {problem}"));
    ExitCode::from(BAD_USAGE)
}
