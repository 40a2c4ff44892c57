//! The checks of this machine. The trial runs `cloche serve` itself, on a store that is thrown away.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use cloche_store::DataFolder;
use reqwest::Method;
use rustix::process::{Pid, Signal, geteuid, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;
use url::Url;

use crate::Args;
use crate::client::Gateway;
use crate::page::{Page, TITLE};
use crate::report::{Problem, Report, causes, problem};

const DEADLINE: Duration = Duration::from_secs(60);
const MAX_LOG_BYTES: u64 = 64 * 1024;
const REPORT_IT: &str = "Run `cloche serve --log debug`, whose log says more.";

pub(crate) async fn check(args: &Args, report: &mut Report) -> Option<()> {
    report.note("data folder", writable(args.data_dir.as_deref()));
    check_extras(report).await;
    let chromium = cloche_setup::installed(args.chromium.as_deref());
    let chromium = chromium.map_err(|cause| problem("none was found", cause));
    let chromium = report.need("Chromium", chromium)?;
    report.ok("Chromium", chromium.display());
    if geteuid().is_root() {
        let what = "Chromium's sandbox is off, because this runs as root";
        report.warn("sandbox", what, "Run Cloche as another user.");
    }

    let fix = "Set TMPDIR to a folder that you can write to.";
    let folder = report.need("session", tempfile::tempdir().map_err(|it| problem(it, fix)))?;
    let allowed = report.need("session", Page::serve().await)?;
    let unlisted = report.need("session", Page::serve().await)?;
    let (mut server, url) =
        report.need("gateway", serve(&chromium, folder.path(), &allowed).await)?;
    try_session(&url, &allowed, &unlisted, args, report).await;
    if let Some(pid) = server.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
        let _ = kill_process(pid, Signal::TERM);
        let _ = timeout(DEADLINE, server.wait()).await;
    }
    Some(())
}

/// Makes nothing that lasts: the folder itself is made on first use.
fn writable(given: Option<&Path>) -> Result<String, Problem> {
    let fix = "Give a folder that you can write to as --data-dir.";
    let store = DataFolder::find(given).map_err(|cause| problem(cause, fix))?.store();
    let store = std::path::absolute(store).map_err(|cause| problem(cause, fix))?;
    let nearest = store.ancestors().find(|it| it.exists()).map(PathBuf::from).unwrap_or_default();
    match tempfile::tempfile_in(&nearest) {
        Ok(_) => Ok(format!("{} can be written", store.display())),
        Err(cause) => Err(problem(format!("cannot write in {}: {cause}", nearest.display()), fix)),
    }
}

async fn check_extras(report: &mut Report) {
    match which::which("tesseract") {
        Ok(path) => report.ok("OCR", path.display()),
        Err(_) => report.warn("OCR", "text in pictures is not read", "Install tesseract-ocr."),
    }
    // Chromium uses fontconfig only there.
    if !cfg!(target_os = "linux") {
        return;
    }
    for (script, language, package) in
        [("Japanese", "ja", "fonts-noto-cjk"), ("emoji", "und-zsye", "fonts-noto-color-emoji")]
    {
        let mut list = Command::new("fc-list");
        let listed = list.arg(format!(":lang={language}")).kill_on_drop(true).output();
        match timeout(DEADLINE, listed).await {
            Ok(Ok(fonts)) if !fonts.stdout.is_empty() => report.ok("fonts", script),
            _ => report.warn(
                "fonts",
                format_args!("screenshots may show boxes for {script}"),
                format_args!("Install fontconfig and {package}."),
            ),
        }
    }
}

async fn serve(chromium: &Path, folder: &Path, allowed: &Page) -> Result<(Child, Url), Problem> {
    let started = async {
        let mut command = Command::new(std::env::current_exe()?);
        // The user's own settings could point the trial at a real store or a real Chrome.
        for (name, _) in std::env::vars_os() {
            if ["CLOCHE_", "OTEL_"].iter().any(|ours| name.to_string_lossy().starts_with(ours)) {
                command.env_remove(name);
            }
        }
        command.args(["serve", "--log=off", "--listen=127.0.0.1:0", "--actions=read-only"]);
        command.args(["--allow", &allowed.host]).arg("--chromium").arg(chromium);
        command.arg("--data-dir").arg(folder).env("CLOCHE_WARM_BROWSERS", "0");
        let mut server =
            command.stdin(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
        let log = server.stderr.take().ok_or_else(|| anyhow::anyhow!("it has no log"))?;
        let (mut lines, mut last) =
            (BufReader::new(log.take(MAX_LOG_BYTES)).lines(), String::new());
        while let Some(line) = lines.next_line().await? {
            if let Some(url) = line.strip_prefix("Cloche is listening on ") {
                return Ok((server, url.parse()?));
            }
            last = line;
        }
        anyhow::bail!("cloche serve ended: {last}")
    };
    let started = timeout(DEADLINE, started).await;
    let started = started.map_err(|_| problem("cloche serve did not start in time", REPORT_IT))?;
    started.map_err(|cause| problem(causes(cause), REPORT_IT))
}

async fn try_session(
    url: &Url,
    allowed: &Page,
    unlisted: &Page,
    args: &Args,
    report: &mut Report,
) -> Option<()> {
    let gateway = report.need("gateway", Gateway::new(url, None))?;
    let id = gateway.open(json!({}), args.open_timeout.duration(), report).await?;
    let visit = async |page: &Page| {
        let to = json!({ "url": format!("http://{}/", page.host) });
        gateway.call(Method::POST, &format!("/sessions/{id}/actions/navigate"), to).await
    };
    let is_shown = |answer: Value| match answer["session"]["title"] == TITLE {
        true => Ok("an allowed page loaded"),
        false => Err(problem("an allowed page did not load", REPORT_IT)),
    };
    report.note("browser", visit(allowed).await.and_then(is_shown));

    // By a redirect, since the gateway would refuse the address itself without asking the browser.
    let to = json!({ "url": format!("http://{}/to/{}", allowed.host, unlisted.host) });
    let before = allowed.visits();
    let led = gateway.call(Method::POST, &format!("/sessions/{id}/actions/navigate"), to).await;
    let was_tried = led.is_err() && allowed.visits() > before;
    match (unlisted.visits(), was_tried) {
        (0, true) => report.ok("policy", "a redirect to an unlisted host did not reach it"),
        (0, false) => report.fail("policy", "a redirect could not be tried", REPORT_IT),
        _ => report.fail(
            "policy",
            "the browser reached a host that is not allowed",
            "Remove any managed policy of Chrome's that sets its proxy, or use another --chromium.",
        ),
    }
    gateway.close(&id, report).await
}
