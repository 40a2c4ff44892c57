//! `spec.pod`: the size and place of a browser's pod. Nothing here can add a privilege.
//!
//! These mirror Kubernetes' own types, which would let a misspelt field through.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct PodSettings {
    /// Replaces the default, which requests 250m of CPU and 512Mi of memory, and limits memory to
    /// 2Gi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    /// Labels that the pod's node must have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,
    /// Node taints that the pod tolerates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,
    /// A RuntimeClass, such as gVisor's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 253))]
    pub runtime_class_name: Option<String>,
    /// Pod runs Chromium without its own sandbox, under the RuntimeDefault seccomp profile.
    /// Chromium keeps that sandbox, and needs the profile cloche/chromium.json on the node.
    pub sandbox: SandboxMode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SandboxMode {
    #[default]
    Pod,
    Chromium,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resources {
    /// What the scheduler sets aside for the pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<Amounts>,
    /// The most that the pod may use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<Amounts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Amounts {
    /// Cores, such as 2 or 500m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<Quantity>,
    /// Bytes, such as 2Gi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<Quantity>,
    /// Bytes of disk for the profile and the session's files, such as 2Gi.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ephemeral_storage: Option<Quantity>,
}

impl Amounts {
    /// Each with the name that Kubernetes gives it.
    pub fn named(&self) -> [(&'static str, Option<&Quantity>); 3] {
        let Self { cpu, memory, ephemeral_storage: disk } = self;
        [("cpu", cpu.as_ref()), ("memory", memory.as_ref()), ("ephemeral-storage", disk.as_ref())]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Quantity(String);

const UNITS: [&str; 9] = ["m", "k", "M", "G", "T", "Ki", "Mi", "Gi", "Ti"];

impl Quantity {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// In thousandths of a core or of a byte.
    pub(crate) fn amount(&self) -> f64 {
        let number = self.0.trim_end_matches(char::is_alphabetic);
        let unit = &self.0[number.len()..];
        let step: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
        let thousandths = match unit.chars().next() {
            Some('m') => 1.0,
            Some('k' | 'K') => 1000.0 * step,
            Some('M') => 1000.0 * step.powi(2),
            Some('G') => 1000.0 * step.powi(3),
            Some('T') => 1000.0 * step.powi(4),
            _ => 1000.0,
        };
        number.parse().map_or(f64::INFINITY, |number: f64| (number * thousandths).round())
    }
}

impl TryFrom<Value> for Quantity {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = match value {
            Value::String(text) => text,
            Value::Number(whole) if whole.is_u64() => whole.to_string(),
            _ => String::new(),
        };
        let number = UNITS.iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or(&text);
        let digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if number.splitn(2, '.').all(digits) {
            return Ok(Self(text));
        }
        Err("this is not a quantity. Write one such as 2, 500m or 2Gi".into())
    }
}

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "x-kubernetes-int-or-string": true,
            "minimum": 0,
            "pattern": format!(r"^[0-9]+(\.[0-9]+)?({})?$", UNITS.join("|")),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Toleration {
    /// The taint's key. Leave it out, with the operator Exists, to match every key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Equal, the default, matches the value too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<Operator>,
    /// The taint's value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The taint's effect. Leave it out to match every effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// How long the pod stays on a node that gets a NoExecute taint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Operator {
    Equal,
    Exists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Effect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

impl From<&Toleration> for k8s_openapi::api::core::v1::Toleration {
    fn from(ours: &Toleration) -> Self {
        Self {
            key: ours.key.clone(),
            operator: ours.operator.map(|operator| format!("{operator:?}")),
            value: ours.value.clone(),
            effect: ours.effect.map(|effect| format!("{effect:?}")),
            toleration_seconds: ours.toleration_seconds,
        }
    }
}
