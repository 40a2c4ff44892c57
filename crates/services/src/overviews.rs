//! What each policy allows, and what it has lately refused, for its operators.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use cloche_policy::{Actions, Approvals, Egress, Policy};
use cloche_protocol::Failure;
use cloche_sessions::Policies;
use cloche_store::{Event, EventFilter};
use jiff::{SignedDuration, Timestamp};

use crate::audit::AuditTrail;
use crate::{Context, Nothing};

const LATELY: SignedDuration = SignedDuration::from_hours(7 * 24);
const MAX_EVENTS: u32 = 1000;
const MAX_HOSTS: usize = 10;

crate::outputs! {
    PolicyOverview {
        namespace: String,
        name: String,
        egress: Egress,
        actions: Actions,
        approvals: Approvals,
        /// Their names.
        secrets: Vec<String>,
        /// The ten most frequent, among the newest 1,000 refusals of the last week.
        refused_hosts: Vec<RefusedHost>,
    }
    RefusedHost {
        host: String,
        count: u64,
    }
}

pub struct PolicyOverviews {
    pub(crate) policies: Policies,
    pub(crate) audit: Arc<AuditTrail>,
}

impl PolicyOverviews {
    pub async fn list(&self, cx: &Context, _: Nothing) -> Result<Vec<PolicyOverview>, Failure> {
        let (since, limit) = (Some(Timestamp::now() - LATELY), Some(MAX_EVENTS));
        let filter = EventFilter { refused: true, since, limit, ..EventFilter::default() };
        let refusals = self.audit.read(cx, filter).await?;
        let mut own = self.policies.all();
        own.retain(|it| cx.caller().operates(&it.namespace, &it.name));
        own.sort_by_key(|it| (it.namespace.clone(), it.name.clone()));
        let overview = |policy: &Arc<Policy>| PolicyOverview {
            namespace: policy.namespace.clone(),
            name: policy.name.clone(),
            egress: policy.egress.clone(),
            actions: policy.actions.clone(),
            approvals: policy.approvals.clone(),
            secrets: policy.secrets.iter().map(|it| it.name.to_string()).collect(),
            refused_hosts: most_refused(policy, &refusals),
        };
        Ok(own.iter().map(overview).collect())
    }
}

fn most_refused(policy: &Policy, refusals: &[Event]) -> Vec<RefusedHost> {
    let is_its = |it: &&Event| {
        it.namespace.as_ref() == Some(&policy.namespace) && it.policy.as_ref() == Some(&policy.name)
    };
    let mut counts = BTreeMap::<&str, u64>::new();
    for Event { details, .. } in refusals.iter().filter(is_its) {
        if let Some(host) = details["host"].as_str() {
            *counts.entry(host).or_default() += details["count"].as_u64().unwrap_or(1);
        }
    }
    let counted =
        counts.into_iter().map(|(host, count)| RefusedHost { host: host.to_owned(), count });
    let mut hosts = Vec::from_iter(counted);
    hosts.sort_by_key(|it| Reverse(it.count));
    hosts.truncate(MAX_HOSTS);
    hosts
}
