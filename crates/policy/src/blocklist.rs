//! `spec.egress.denyFrom`: long lists of hosts to refuse.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where a blocklist comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BlocklistSource {}
