//! `cloche policy suggest`: which events make up the run, and where they come from.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use cloche_policy::Span;
use cloche_process::{print, say};
use cloche_store::Event;
use jiff::Timestamp;
use url::Url;

use crate::export::read_export;
use crate::record::Records;
use crate::yaml;

const PAGE_DEADLINE: Duration = Duration::from_secs(60);
const PAGE_EVENTS: usize = 500;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Read exported JSON Lines in place of the store. "-" is standard input
    #[arg(long, env = "CLOCHE_FROM", value_name = "FILE")]
    from: Option<PathBuf>,
    /// Read the audit of the gateway at this address in place of the store
    #[arg(long, env = "CLOCHE_URL", value_parser = cloche_policy::web_url)]
    url: Option<Url>,
    /// An operator's bearer token for --url. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Only the sessions of this policy [default: the one that was last used in Audit mode]
    #[arg(long, env = "CLOCHE_NAME", value_name = "[NAMESPACE/]NAME", alias = "policy")]
    name: Option<String>,
    /// Only this session. Repeatable
    #[arg(long, env = "CLOCHE_SESSION", value_name = "ID", value_delimiter = ',')]
    session: Vec<String>,
    /// Only what came after this: a time such as 2026-01-31T09:00:00Z, or an age such as 2h
    #[arg(long, env = "CLOCHE_SINCE", value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only what came before this, written as for --since
    #[arg(long, env = "CLOCHE_UNTIL", value_name = "WHEN", value_parser = moment)]
    until: Option<Timestamp>,
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let ago = || Timestamp::now().checked_sub(text.parse::<Span>().ok()?.duration()).ok();
    let time = text.parse().ok().or_else(ago);
    time.ok_or("write a time such as 2026-01-31T09:00:00Z, or an age such as 2h")
}

pub struct Suggestion<'a> {
    args: &'a Args,
    only_the_last_run: bool,
    records: Records,
    /// Of the run before, in case the last one reached no host.
    earlier: Records,
}

impl<'a> Suggestion<'a> {
    pub fn new(args: &'a Args, is_store_local: bool) -> Self {
        let is_local = is_store_local && args.from.is_none() && args.url.is_none();
        let only_the_last_run = is_local && args.since.is_none() && args.session.is_empty();
        Self { args, only_the_last_run, records: Records::default(), earlier: Records::default() }
    }

    pub fn add(&mut self, event: &Event) {
        let is_start = event.event_type == "gateway" && event.status == "started";
        if is_start && self.only_the_last_run && !self.records.is_empty() {
            self.earlier = std::mem::take(&mut self.records);
        }
        if self.args.selects(event) {
            self.records.add(event);
        }
    }

    pub fn print(self) -> anyhow::Result<ExitCode> {
        let records = if self.records.is_empty() { self.earlier } else { self.records };
        let Some(record) = records.latest() else {
            say("No recorded session matches that reached a host. Run the task once with `cloche \
             serve --egress audit`, or with egress.mode: Audit, and give the same --data-dir here.");
            return Ok(ExitCode::FAILURE);
        };
        if let Some(time) = record.last_unexplained {
            bail!(
                "the write at {time} was recorded by an earlier release, so it is not known whether it \
                 needed approval. Run the task again, or give a later time as --since"
            );
        }
        let text = yaml::write(record)?;
        cloche_api::read_policy_file("the suggestion", text.as_bytes())?;
        print(text.trim_end());
        say(format_args!(
            "From {} session(s) of policy {:?}. Pages chose these hosts: read it before you use it.",
            record.sessions.len(),
            record.name
        ));
        for other in records.others(record) {
            say(format_args!("Left out: policy {other}. Choose it with --name."));
        }
        if records.lost > 0 {
            say(format_args!(
                "Warning: the proxy lost {} verdicts, so hosts may be missing.",
                records.lost
            ));
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Args {
    /// Reads `--from` or `--url`. False if neither is given, and the events are the store's.
    pub async fn read_elsewhere(&self, each: impl FnMut(Event)) -> anyhow::Result<bool> {
        match (&self.from, &self.url) {
            (Some(export), _) => read_export(export, each)?,
            (None, Some(url)) => self.ask_gateway(url, each).await?,
            (None, None) => return Ok(false),
        }
        Ok(true)
    }

    /// An event of no tenant, such as a count of lost verdicts, bears on every session.
    fn selects(&self, event: &Event) -> bool {
        let is_named = |name: &String| {
            event.namespace.as_ref().zip(event.policy.as_ref()).is_none_or(|(namespace, policy)| {
                name == policy || *name == format!("{namespace}/{policy}")
            })
        };
        let is_chosen = |id| self.session.is_empty() || self.session.contains(id);
        self.since.is_none_or(|since| since <= event.timestamp)
            && self.until.is_none_or(|until| event.timestamp <= until)
            && self.name.as_ref().is_none_or(is_named)
            && event.session_id.as_ref().is_none_or(is_chosen)
    }

    async fn ask_gateway(&self, gateway: &Url, mut each: impl FnMut(Event)) -> anyhow::Result<()> {
        let client = reqwest::Client::builder().timeout(PAGE_DEADLINE).build()?;
        let base = gateway.path().trim_end_matches('/').trim_end_matches("/mcp");
        let mut after = 0;
        loop {
            let mut url = gateway.clone();
            url.set_path(&format!("{base}/audit/events"));
            (url.query_pairs_mut().clear())
                .extend_pairs([("after", after.to_string()), ("limit", PAGE_EVENTS.to_string())])
                .extend_pairs(self.since.map(|since| ("since", since.to_string())));
            let mut request = client.get(url);
            if let Some(token) = &self.token {
                request = request.bearer_auth(token.trim());
            }
            let response = request.send().await.context("cannot reach the gateway")?;
            match response.status().as_u16() {
                200 => {}
                401 | 403 => bail!("the gateway's audit needs an operator's token in CLOCHE_TOKEN"),
                status => bail!("the gateway answered {status} for its audit. Check --url"),
            }
            let page: Vec<Event> = response.json().await.context("that is no Cloche gateway")?;
            let Some(last) = page.last() else { return Ok(()) };
            ensure!(last.id > after, "the gateway's audit does not page. Check --url");
            after = last.id;
            // Each reading is itself recorded, so no page is ever empty.
            let is_last = page.len() < PAGE_EVENTS;
            page.into_iter().for_each(&mut each);
            if is_last {
                return Ok(());
            }
        }
    }
}
