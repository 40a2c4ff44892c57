//! `cloche policy check`

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{anyhow, bail, ensure};
use cloche_egress::Blocklists;
use cloche_policy::blocklist::BlocklistSource;
use cloche_policy::risk::{Evidence, Initiator, Source};
use cloche_policy::{
    Content, Host, Kind, Method, Placement, Policy, RequestClass, Route, Target, web_url,
};
use cloche_process::print;
use cloche_sessions::choose_policy;
use url::Url;

use crate::Files;
use crate::wording::{open_flows, summary};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A YAML file of BrowserPolicy documents
    file: PathBuf,
    /// An address to ask about. Without one, only the file is checked
    url: Option<String>,
    /// The request's method, or WEBSOCKET [default: GET, or WEBSOCKET for a ws: address]
    #[arg(long, env = "CLOCHE_METHOD")]
    method: Option<Method>,
    /// Which of the file's policies to ask [default: "default", or the only one]
    #[arg(long, env = "CLOCHE_NAME", value_name = "[NAMESPACE/]NAME")]
    name: Option<String>,
    /// Give a cluster's verdict, where no rule can open loopback
    #[arg(long, env = "CLOCHE_CLUSTER")]
    cluster: bool,
}

struct Checker {
    files: Files,
    lists: Blocklists,
    placement: Placement,
}

pub async fn run(Args { file, url, method, name, cluster }: Args) -> anyhow::Result<ExitCode> {
    let parsed = Files::parse(&file)?;
    ensure!(!parsed.policies.is_empty(), "{} holds no BrowserPolicy", file.display());
    for source in parsed.policies.iter().flat_map(|it| &it.spec.egress.deny_from) {
        let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.');
        if cluster && matches!(source, BlocklistSource::File(it) if !it.split('/').all(is_plain)) {
            bail!("in a cluster, {source} must be a name within the proxy's blocklist folder");
        }
    }
    let mut files = Files::default();
    files.add_file(&file, parsed)?;
    let policies: Vec<_> = files.policies.iter().cloned().map(Arc::new).collect();
    let choose = || {
        let chosen = choose_policy(&policies, name.as_deref());
        chosen.map_err(|failure| anyhow!("{} The flag is --name.", failure.message))
    };
    let checker = Checker {
        lists: Blocklists::local(files.config_maps.clone()),
        files,
        placement: if cluster { Placement::Cluster } else { Placement::Local },
    };
    let Some(url) = url else {
        for policy in if name.is_some() { vec![choose()?] } else { policies.clone() } {
            checker.describe(&policy).await?;
        }
        return Ok(ExitCode::SUCCESS);
    };
    let (url, usual) = match url.strip_prefix("ws").filter(|it| it.contains("://")) {
        Some(rest) => (format!("http{rest}"), Method::WEBSOCKET),
        None => (url, "GET"),
    };
    let method = method.map_or(usual.to_owned(), |it| it.to_string());
    let policy = choose()?;
    match web_url(&url) {
        Ok(url) => checker.judge(&policy, &method, &url).await,
        // A whole address that no browser of ours opens, such as file:///etc/passwd.
        Err(cause) if Url::parse(&url).is_ok() => Ok(refused(format_args!("{cause}."))),
        Err(cause) => Err(cause.into()),
    }
}

impl Checker {
    async fn describe(&self, policy: &Policy) -> anyhow::Result<()> {
        let mut notes = Vec::new();
        for source in &policy.egress.deny_from {
            let mut alone = policy.clone();
            alone.egress.deny_from = vec![source.clone()];
            if self.is_elsewhere(policy, source) {
                notes.push(format!("The blocklist in {source} is not here, so it was not read."));
                continue;
            }
            let lists = self.lists.follow(&alone).loaded().await;
            if lists.is_err() {
                // Again as a whole, for the list's true place in the policy.
                self.lists.follow(policy).loaded().await.map_err(|problem| anyhow!(problem))?;
            }
            notes.extend(lists.iter().flatten().map(|list| {
                let (entries, skipped) = (list.entries(), list.skipped());
                let first = list.first_skipped().map(|line| format!(" The first is line {line}."));
                format!(
                    "The blocklist in {source} has {entries} entries; {skipped} lines skipped.{}",
                    first.unwrap_or_default()
                )
            }));
        }
        if self.placement == Placement::Local {
            let missing = self.files.missing_secrets(policy).into_iter();
            notes.extend(missing.map(|it| format!("The {it}, from a cluster or another file.")));
        }
        print(format_args!("valid: {}", summary(policy)));
        open_flows(policy)
            .into_iter()
            .chain(crate::wording::uninspected(policy))
            .chain(notes)
            .for_each(print);
        Ok(())
    }

    /// Whether only a cluster, or another file, could give this list.
    fn is_elsewhere(&self, policy: &Policy, source: &BlocklistSource) -> bool {
        match source {
            BlocklistSource::ConfigMap(place) => {
                self.files.config_maps.get(&policy.namespace, place).is_none()
            }
            BlocklistSource::File(path) => {
                self.placement == Placement::Cluster && !std::path::Path::new(path).exists()
            }
        }
    }

    async fn judge(&self, policy: &Policy, method: &str, url: &Url) -> anyhow::Result<ExitCode> {
        let target = Target::of_url(url)?;
        let route = match policy.route(&target, self.placement) {
            Ok(route) => route,
            Err(refusal) => return Ok(refused(refusal)),
        };
        let mut known = policy.clone();
        if self.placement == Placement::Cluster {
            known.egress.deny_from.retain(|source| !self.is_elsewhere(policy, source));
        }
        if matches!(route, Route::Proxy(_))
            && let Err(refusal) = self.lists.follow(&known).check(&target.host, &[]).await
        {
            return Ok(refused(refusal));
        }
        let (content, source) = (&Content::of_address(url), &Source::default());
        let request = Evidence { method, url, content, source, initiator: Initiator::Agent };
        let checked = policy.check_request(&request).and_then(|class| match class {
            RequestClass::Write => policy.check_write(&request).map(|()| class),
            _ => Ok(class),
        });
        let class = match checked {
            Ok(class) => class,
            Err(refusal) => return Ok(refused(refusal)),
        };
        let by = format!("{target} by {route} of policy {:?}", policy.name);
        print(verdict(policy, &request, class, &by));
        if policy.check_opening(&target).is_err() {
            print("It is assetsOnly: pages may load it, and the agent cannot open it.");
        }
        if matches!(target.host, Host::Name(_)) && !target.host.is_localhost() {
            print("The proxy also checks each address that the name resolves to.");
        }
        if known != *policy {
            print("Blocklists that only the cluster holds were not checked.");
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn verdict(policy: &Policy, request: &Evidence, class: RequestClass, by: &str) -> String {
    if class == RequestClass::Read {
        return format!("allowed: {by}");
    }
    let (method, findings) = (request.method, policy.approvals.classify(request));
    match findings.iter().find(|found| policy.needs_approval(found.kind, class)) {
        Some(found) => format!(
            "held: this {method} waits for approval, as kind {} ({}). It may go to {by}",
            found.kind, found.sign
        ),
        None if policy.needs_approval(Kind::Payment, class)
            || !policy.approvals.require.is_empty() =>
        {
            format!(
                "allowed: {by}\nThis {method} passes unasked, unless its body, form or control \
                 shows a kind of write that needs approval."
            )
        }
        None => format!("allowed: {by}\nThis {method} passes unasked."),
    }
}

fn refused(reason: impl Display) -> ExitCode {
    print(format_args!("refused: {reason}"));
    ExitCode::FAILURE
}
