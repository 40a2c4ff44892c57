//! Checks one YAML document.

use std::collections::BTreeMap;

use cloche_policy::web_url;
use kube::{Resource, ResourceExt};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_path_to_error::Segment;
use serde_yaml::Value;

use super::locate::Step;
use crate::crds::MAX_NAME_BYTES;
use crate::{BrowserPolicy, BrowserPolicySpec, BrowserSessionSpec};

pub(super) struct Fault {
    pub path: Vec<Step>,
    pub problem: String,
}

fn fault(field: &str, problem: impl ToString) -> Fault {
    let path = field.split_terminator('.').map(|key| Step::Key(key.into())).collect();
    Fault { path, problem: problem.to_string() }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Document<Spec> {
    api_version: String,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    metadata: Metadata,
    #[serde(default)]
    spec: Spec,
    #[serde(rename = "status")]
    _status: Option<IgnoredAny>,
}

/// Kubernetes' own type would let a misspelt field through.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "only the name means anything outside a cluster")]
struct Metadata {
    name: Option<String>,
    generate_name: Option<String>,
    namespace: Option<String>,
    labels: Option<BTreeMap<String, String>>,
    annotations: Option<BTreeMap<String, String>>,
    uid: Option<IgnoredAny>,
    resource_version: Option<IgnoredAny>,
    generation: Option<IgnoredAny>,
    creation_timestamp: Option<IgnoredAny>,
    deletion_timestamp: Option<IgnoredAny>,
    deletion_grace_period_seconds: Option<IgnoredAny>,
    owner_references: Option<IgnoredAny>,
    finalizers: Option<IgnoredAny>,
    managed_fields: Option<IgnoredAny>,
    self_link: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[expect(dead_code, reason = "a list is only its items")]
struct List {
    api_version: IgnoredAny,
    kind: IgnoredAny,
    metadata: Option<IgnoredAny>,
    items: Vec<Value>,
}

/// Adds the document's policies to `policies`.
pub(super) fn collect(value: Value, policies: &mut Vec<BrowserPolicy>) -> Result<(), Fault> {
    match value.get("kind").and_then(Value::as_str) {
        Some("BrowserPolicy") => policies.push(policy(resource(value)?, policies)?),
        Some("BrowserSession") => check_session(&resource(value)?.spec)?,
        Some("List" | "BrowserPolicyList") => {
            for (index, item) in decode::<List>(value)?.items.into_iter().enumerate() {
                collect(item, policies).map_err(|mut fault| {
                    fault.path.splice(..0, [Step::Key("items".into()), Step::Index(index)]);
                    fault
                })?;
            }
        }
        Some(other) => {
            return Err(fault("kind", format!("{other:?} is not BrowserPolicy or BrowserSession")));
        }
        None if value.is_null() => {}
        None => return Err(fault("kind", "it is missing. Write kind: BrowserPolicy")),
    }
    Ok(())
}

fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().iter().map_while(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } => Some(Step::Key(key.clone())),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        Fault { path: path.collect(), problem: error.inner().to_string() }
    })
}

fn resource<Spec: DeserializeOwned + Default>(value: Value) -> Result<Document<Spec>, Fault> {
    let document: Document<Spec> = decode(value)?;
    let ours = BrowserPolicy::api_version(&());
    if document.api_version != ours {
        return Err(fault("apiVersion", format!("{:?} is not {ours}", document.api_version)));
    }
    Ok(document)
}

fn policy(
    Document { metadata, spec, .. }: Document<BrowserPolicySpec>,
    earlier: &[BrowserPolicy],
) -> Result<BrowserPolicy, Fault> {
    let Some(name) = metadata.name.filter(|name| is_name(name)) else {
        let rule = format!(
            "a policy needs a name of at most {MAX_NAME_BYTES} lower-case letters, digits, dashes \
             and dots, such as my-shop"
        );
        return Err(fault("metadata.name", rule));
    };
    if earlier.iter().any(|policy| policy.name_any() == name) {
        return Err(fault("metadata.name", format!("{name:?} names two policies. Rename one")));
    }
    let egress = &spec.egress;
    for (field, size, most) in [
        ("spec.egress.allow", egress.allow.len(), 1000),
        ("spec.egress.deny", egress.deny.len(), 1000),
        ("spec.egress.privateRanges", egress.private_ranges.len(), 64),
        ("spec.egress.direct", egress.direct.len(), 64),
        ("spec.actions.grants", spec.actions.grants.len(), 16),
        ("spec.limits.maxSessions", spec.limits.max_sessions as usize, 100_000),
    ] {
        if size > most {
            return Err(fault(field, format!("{size} is over the limit of {most}")));
        }
    }
    Ok(BrowserPolicy::new(&name, spec))
}

fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part.trim_matches('-') == part
            && part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    name.len() <= MAX_NAME_BYTES && name.split('.').all(is_part)
}

fn check_session(spec: &BrowserSessionSpec) -> Result<(), Fault> {
    if let Some(address) = &spec.start_url {
        web_url(address).map_err(|cause| fault("spec.startUrl", cause))?;
    }
    if let Some(viewport) = spec.viewport {
        viewport.check().map_err(|cause| fault("spec.viewport", cause.message))?;
    }
    Ok(())
}
