//! Checks one YAML document.

use std::collections::BTreeMap;

use cloche_policy::{Unmatchable, unmatchable, web_url};
use kube::{Resource, ResourceExt};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_path_to_error::Segment;
use serde_yaml::Value;

use super::{PolicyFile, values};
use crate::fault::{Fault, Step, fault};
use crate::names::{MAX_NAME_BYTES, is_name, is_namespace};
use crate::{BrowserPolicy, BrowserPolicySpec, BrowserSessionSpec, bounds};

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
#[expect(dead_code, reason = "only the name and namespace mean anything outside a cluster")]
pub(super) struct Metadata {
    pub name: Option<String>,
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

impl Metadata {
    pub fn namespace(&self) -> Result<String, Fault> {
        let namespace = self.namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or("default");
        if is_namespace(namespace) {
            return Ok(namespace.to_owned());
        }
        Err(fault("metadata.namespace", "write at most 63 lower-case letters, digits and dashes"))
    }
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

/// Adds what the document holds to `file`.
pub(super) fn collect(value: Value, file: &mut PolicyFile) -> Result<(), Fault> {
    match value.get("kind").and_then(Value::as_str) {
        Some("BrowserPolicy") => file.policies.push(policy(resource(value)?, &file.policies)?),
        Some("Secret") => values::collect(&value, &values::SECRET, &mut file.secrets)?,
        Some("ConfigMap") => values::collect(&value, &values::CONFIG_MAP, &mut file.config_maps)?,
        Some("BrowserSession") => check_session(&resource(value)?.spec)?,
        Some("List" | "BrowserPolicyList") => {
            // The parser's own message would quote the items, which may be Secrets.
            if !value["items"].is_sequence() {
                return Err(fault("items", "write a list of documents"));
            }
            for (index, item) in decode::<List>(value)?.items.into_iter().enumerate() {
                collect(item, file).map_err(|fault| {
                    fault.below(Step::Index(index)).below(Step::Key("items".into()))
                })?;
            }
        }
        Some(other) => {
            let known = "BrowserPolicy, BrowserSession, Secret or ConfigMap";
            return Err(fault("kind", format!("{other:?} is not {known}")));
        }
        None if value.is_null() => {}
        None => return Err(fault("kind", "it is missing. Write kind: BrowserPolicy")),
    }
    Ok(())
}

pub(super) fn decode<T: DeserializeOwned>(value: Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().iter().map_while(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } => Some(Step::Key(key.clone())),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        Fault { path: path.collect(), problem: in_plain_words(&error.inner().to_string()) }
    })
}

/// Serde names Rust's types, which mean nothing to the writer of a policy.
fn in_plain_words(message: &str) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.to_owned();
    };
    let expected = match expected {
        "i32" | "i64" | "u16" | "u32" | "u64" => "a whole number, with no quotes",
        "a boolean" => "true or false, with no quotes",
        "a sequence" => "a list",
        _ if expected.starts_with("struct ") => "fields, written as name: value",
        _ => expected,
    };
    format!("{}, expected {expected}", found.replace("invalid type: unit value", "it is empty"))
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
    let namespace = metadata.namespace()?;
    let Some(name) = metadata.name.filter(|name| is_name(name)) else {
        let rule = format!(
            "a policy needs a name of at most {MAX_NAME_BYTES} lower-case letters, digits, dashes \
             and dots, such as my-shop"
        );
        return Err(fault("metadata.name", rule));
    };
    if earlier.iter().any(|it| it.name_any() == name && it.namespace().as_ref() == Some(&namespace))
    {
        return Err(fault("metadata.name", format!("{name:?} names two policies. Rename one")));
    }
    bounds::check(&spec)?;
    if let Some(Unmatchable { list, index, problem }) = unmatchable(&spec.egress, &spec.approvals) {
        let mut fault = fault(&format!("spec.{list}"), problem);
        fault.path.push(Step::Index(index));
        return Err(fault);
    }
    let mut policy = BrowserPolicy::new(&name, spec);
    policy.metadata.namespace = Some(namespace);
    Ok(policy)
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
