//! What the controller tells a browser, and what it reads back.

use cloche_policy::{Placement, Policy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::Failure;
use crate::link::Fingerprint;

/// Ties a browser to its one session. Sent again, with a higher version, when the policy changes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub session_uid: String,
    #[serde(serialize_with = "without_defaults")]
    pub policy: Policy,
    pub policy_version: i64,
    pub placement: Placement,
    /// What the forwarder shows to the egress proxy.
    pub egress_token: String,
    /// Of the one key that it takes from that proxy.
    pub proxy_key: Fingerprint,
    pub start_url: Option<String>,
    pub viewport: Viewport,
    pub setup: crate::saved::Setup,
}

/// A browser refuses a policy with a field that it does not know, since it could not enforce it.
/// So a field that is not set is left out, and a browser of an earlier release goes on.
fn without_defaults<S: Serializer>(policy: &Policy, to: S) -> Result<S::Ok, S::Error> {
    let mut json = json!(policy);
    prune(&mut json, &|whole| serde_json::from_value(whole).ok());
    json.serialize(to)
}

/// Takes out each member without which the value reads the same. `read` puts it in its place.
fn prune(value: &mut Value, read: &dyn Fn(Value) -> Option<Policy>) {
    if let Value::Array(items) = value {
        return items.iter_mut().for_each(|item| prune(item, &|item| read(json!([item]))));
    }
    let Value::Object(members) = value else { return };
    // Where no member is required, each is read alone, which keeps a long policy cheap.
    let required = if read(json!({})).is_some() { Map::new() } else { members.clone() };
    members.retain(|name, member| {
        let read_with = |member: Option<Value>| {
            let mut members = required.clone();
            members.remove(name);
            members.extend(member.map(|member| (name.clone(), member)));
            read(members.into())
        };
        prune(member, &|member| read_with(Some(member)));
        read_with(None).is_none_or(|without| Some(without) != read_with(Some(member.clone())))
    });
}

/// The size of the page, in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Viewport {
    /// From 100 to 4000.
    #[schemars(range(min = 100, max = 4000))]
    pub width: u32,
    /// From 100 to 4000.
    #[schemars(range(min = 100, max = 4000))]
    pub height: u32,
}

impl Viewport {
    pub fn check(self) -> Result<Self, Failure> {
        for (name, value) in [("width", self.width), ("height", self.height)] {
            if !(100..=4000).contains(&value) {
                return Err(Failure::invalid(format!("{name} is {value}. Use 100 to 4000.")));
            }
        }
        Ok(self)
    }
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

/// The answer to `Cloche.status` and `Cloche.bind`. A browser gives none until Chromium is up.
///
/// That of every release must stay readable, since it tells which version a browser speaks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub domain_version: u32,
    /// Such as `HeadlessChrome/156.0.8078.73`.
    pub browser: String,
    pub chromium_sandbox: bool,
    pub isolation: Isolation,
    pub bound: Option<Bound>,
    /// Since the last tool call ended, or since binding. Zero during a call.
    pub idle_millis: u64,
    /// The active tab, once bound.
    pub page: Option<crate::PageState>,
    /// Whether it refuses commands until `Cloche.restore` has come.
    #[serde(default)]
    pub awaits_restore: bool,
    #[serde(default)]
    pub takeover: crate::live::Takeover,
    /// Whether it draws on a virtual display, which noVNC can show.
    #[serde(default)]
    pub has_desktop: bool,
    /// The latest, so that their approvals end even if no call comes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ended_holds: Vec<crate::EndedHold>,
    #[serde(default)]
    pub start_page: StartPage,
}

/// What became of the binding's `start_url`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StartPage {
    Loading,
    /// By the policy, as for a redirect or for what its name resolves to.
    Refused(String),
    /// Also when there is none, or when its site failed.
    #[default]
    Done,
}

impl StartPage {
    pub fn after(failure: Option<&crate::Failure>) -> Self {
        let refusal = failure.filter(|it| it.code == crate::Code::BlockedByPolicy);
        refusal.map_or(Self::Done, |it| Self::Refused(it.message.clone()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bound {
    pub session_uid: String,
    pub policy_version: i64,
}

/// A browser can be bound only when this is `Proven` or `NotChecked`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Isolation {
    /// The first probe has not finished.
    Checking,
    ProxyUnreachable,
    /// The canary answered, so no NetworkPolicy holds this pod. Once it is bound, this is final.
    NotEnforced,
    Proven,
    /// No canary was given: local mode, or the proof is switched off.
    NotChecked,
}

impl Isolation {
    pub fn permits_pages(self) -> bool {
        matches!(self, Self::Proven | Self::NotChecked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binding_holds_only_the_policy_fields_that_are_set() {
        for set in [
            json!({}),
            json!({ "name": "shop", "redaction": { "classes": [] }, "limits": { "maxSessions": 1 } }),
            json!({
                "egress": { "allow": [{ "host": "a.test" }, { "host": "b.test", "methods": ["POST"] }] },
                "actions": { "mode": "ReadOnly" },
            }),
        ] {
            let binding = Binding {
                session_uid: String::new(),
                policy: serde_json::from_value(set.clone()).unwrap(),
                policy_version: 1,
                placement: Placement::Cluster,
                egress_token: String::new(),
                proxy_key: Fingerprint(String::new()),
                start_url: None,
                viewport: Viewport::default(),
                setup: Default::default(),
            };
            assert_eq!(json!(binding)["policy"], set);
            assert!(serde_json::from_value::<Binding>(json!(binding)).unwrap() == binding);
        }
    }
}
