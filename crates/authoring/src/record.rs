//! What audit events say that each policy's sessions reached and did.

use std::collections::{BTreeMap, BTreeSet};

use cloche_policy::suggest::{Consent, Run};
use cloche_policy::{AllowRule, Flow, Kind};
use cloche_protocol::{AllowedBy, HeldRequest};
use cloche_store::Event;
use jiff::Timestamp;
use serde::Deserialize;
use url::Url;

#[derive(Default)]
pub struct Records {
    by_policy: BTreeMap<(String, String), Record>,
    pub lost: u64,
}

#[derive(Default)]
pub struct Record {
    pub namespace: String,
    pub name: String,
    pub run: Run,
    pub sessions: BTreeSet<String>,
    pub secrets: BTreeSet<String>,
    /// The last write whose event does not say what allowed it, as those of release 0.1 do not.
    pub last_unexplained: Option<Timestamp>,
    last_unlisted: Option<Timestamp>,
    last_reached: Option<Timestamp>,
}

impl Records {
    pub fn add(&mut self, event: &Event) {
        if event.event_type == "egress" && event.status == "lost" {
            self.lost += event.details["count"].as_u64().unwrap_or(1);
        }
        if let Some(key) = event.namespace.clone().zip(event.policy.clone()) {
            let record = self.by_policy.entry(key).or_insert_with_key(|(namespace, name)| Record {
                namespace: namespace.clone(),
                name: name.clone(),
                ..Record::default()
            });
            record.add(event);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.used().next().is_none()
    }

    /// The last policy that Audit mode let something through for, or else the last one used.
    pub fn latest(&self) -> Option<&Record> {
        self.used().max_by_key(|record| (record.last_unlisted, record.last_reached))
    }

    pub fn others(&self, chosen: &Record) -> Vec<String> {
        let others = self.used().filter(|record| !std::ptr::eq(*record, chosen));
        others.map(|it| format!("{:?}", format!("{}/{}", it.namespace, it.name))).collect()
    }

    fn used(&self) -> impl Iterator<Item = &Record> {
        self.by_policy.values().filter(|record| !record.run.is_empty())
    }
}

impl Record {
    /// Whatever was refused is no part of the run. Neither is an event that is damaged.
    fn add(&mut self, event: &Event) -> Option<()> {
        let text = |key: &str| event.details[key].as_str();
        let rule = AllowRule::deserialize(&event.details["rule"]).ok();
        let flows = Vec::<Flow>::deserialize(&event.details["flows"]).unwrap_or_default();
        match (event.event_type.as_str(), event.status.as_str()) {
            ("egress", verdict @ ("allowed" | "unlisted")) => {
                let range = text("private_range").and_then(|range| range.parse().ok());
                self.run.reached(&event.action.as_ref()?.parse().ok()?, range);
                self.sessions.extend(event.session_id.clone());
                self.last_reached = self.last_reached.max(Some(event.timestamp));
                if verdict == "unlisted" {
                    self.last_unlisted = self.last_unlisted.max(Some(event.timestamp));
                }
            }
            ("write", "sent") if !flows.is_empty() => {
                flows.into_iter().for_each(|it| self.run.disclosed(it))
            }
            ("write", "sent") => {
                let url = Url::parse(text("url")?).ok()?;
                let consent = match AllowedBy::deserialize(&event.details["allowed_by"]) {
                    Ok(
                        AllowedBy::Approval
                        | AllowedBy::ActionApproval
                        | AllowedBy::SessionApproval,
                    ) => Consent::Approved(Kind::Write),
                    Ok(AllowedBy::Rule | AllowedBy::RememberedRule | AllowedBy::LoadApproval) => {
                        Consent::Listed
                    }
                    Ok(AllowedBy::Query | AllowedBy::SignIn) => Consent::Exempt,
                    Ok(AllowedBy::Mode | AllowedBy::Person) => Consent::Unasked,
                    Err(_) => {
                        self.last_unexplained = self.last_unexplained.max(Some(event.timestamp));
                        return None;
                    }
                };
                self.run.wrote(event.action.as_ref()?, &url, rule, consent);
            }
            ("write", "dropped") if rule.is_some() => {
                self.run.wrote(
                    event.action.as_ref()?,
                    &Url::parse(text("url")?).ok()?,
                    rule,
                    Consent::Dropped,
                );
            }
            ("approval", "executed") => {
                // An ordinary write has an event of its own, which says more.
                let kind =
                    Kind::of_write(text("kind")?).ok().filter(|kind| *kind != Kind::Write)?;
                let method = text("method")
                    .filter(|method| *method != HeldRequest::ACTION)
                    .unwrap_or("POST");
                self.run.wrote(
                    method,
                    &Url::parse(text("url")?).ok()?,
                    None,
                    Consent::Approved(kind),
                );
            }
            ("rule", "remembered") => self.run.remembered(rule?),
            ("rule", "revoked") => self.run.revoked(&rule?),
            ("call", "ok" | "approval_required") => self.called(event),
            _ => {}
        }
        Some(())
    }

    fn called(&mut self, Event { details, .. }: &Event) {
        let list = |key: &str| details[key].as_array().into_iter().flatten();
        if details["effect"] == "acts" {
            self.run.acted();
        }
        for grant in list("grants").filter_map(|grant| grant.as_str()?.parse().ok()) {
            self.run.used(grant);
        }
        self.secrets.extend(list("secrets").filter_map(|it| Some(it["name"].as_str()?.to_owned())));
    }
}
