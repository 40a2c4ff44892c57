//! What the administrator adds to every browser's pod: the chart's `browser.*` values.

use std::str::FromStr;

use k8s_openapi::api::core::v1::{Affinity, EnvVar, Volume, VolumeMount};
use serde::Deserialize;

use super::Labels;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct PodTemplate {
    pub(super) pod_labels: Labels,
    pub(super) pod_annotations: Labels,
    pub(super) priority_class_name: Option<String>,
    pub(super) affinity: Option<Affinity>,
    pub(super) extra_env: Vec<EnvVar>,
    pub(super) extra_volumes: Vec<Volume>,
    pub(super) extra_volume_mounts: Vec<VolumeMount>,
}

impl FromStr for PodTemplate {
    type Err = String;

    fn from_str(json: &str) -> Result<Self, String> {
        serde_json::from_str(json).map_err(|cause| cause.to_string())
    }
}
