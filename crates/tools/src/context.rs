//! What is known about a call besides its tool's own arguments.

use std::sync::Arc;

use cloche_policy::Kind;
use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::arguments::take_text;
use crate::{Answered, Arguments, Connection};

const MAX_KEY_BYTES: usize = 200;
/// HTTP refuses a larger body by itself, and stdio does not.
const MAX_ARGUMENT_BYTES: usize = 1024 * 1024;

#[derive(Clone, Default)]
pub struct Call {
    pub session_id: Option<String>,
    pub connection: Option<Connection>,
    pub caller: Identity,
    pub idempotency_key: Option<String>,
    /// The model's own label for the action.
    pub risk: Option<Kind>,
    /// Where the caller reaches this gateway over HTTP. Without it, files are MCP resources.
    pub base_url: Option<String>,
    /// Where people reach it, as configured. The caller has no say in this one.
    pub public_url: Option<String>,
    pub remote_access: crate::RemoteAccess,
    /// Advice then names routes, and not tools.
    pub over_rest: bool,
    /// What the user said to the question that this same call raised before.
    pub answered: Option<Answered>,
    /// It is a job's, and sees what the operator who started that sees.
    pub for_operator: bool,
    /// Once cancelled, the command does not start, a wait ends, and a write that it holds is dropped.
    pub cancel: Option<Arc<CancellationToken>>,
}

impl Call {
    pub(crate) fn link_base(&self) -> Option<&str> {
        self.base_url.as_deref().or(self.public_url.as_deref())
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(|it| it.is_cancelled())
    }

    /// Moves the arguments that every tool takes to here.
    pub(crate) fn take_from(&mut self, arguments: &mut Arguments) -> Result<(), Failure> {
        if serde_json::to_vec(arguments).is_ok_and(|json| json.len() > MAX_ARGUMENT_BYTES) {
            return Err(Failure::new(Code::LimitExceeded, "the arguments are over 1 MiB."));
        }
        if let Some(named) = take_text(arguments, "session_id")?
            && *self.session_id.get_or_insert_with(|| named.clone()) != named
        {
            return Err(Failure::invalid("session_id differs from the session in the path."));
        }
        if let Some(key) = take_text(arguments, "idempotency_key")? {
            self.idempotency_key = Some(key);
        }
        if self.idempotency_key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
            return Err(Failure::invalid(format!(
                "the idempotency key is over {MAX_KEY_BYTES} bytes."
            )));
        }
        self.take_risk(arguments, "risk")?;
        if let Some(Value::Object(decision)) = arguments.get_mut("action") {
            self.take_risk(decision, "risk_category")?;
        }
        // A batch is one command, so the gravest label of its steps stands for all of them.
        let steps = arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
        let parts = steps.filter_map(Value::as_object_mut).flat_map(|step| step.values_mut());
        parts.filter_map(Value::as_object_mut).try_for_each(|step| self.take_risk(step, "risk"))
    }

    fn take_risk(&mut self, arguments: &mut Arguments, name: &str) -> Result<(), Failure> {
        let label = take_text(arguments, name)?.filter(|it| !it.eq_ignore_ascii_case("read"));
        let kind = label.map(|label| label.parse::<Kind>()).transpose();
        let kind = kind.map_err(|cause| Failure::invalid(format!("{name}: {cause}.")))?;
        self.risk = self.risk.max(kind);
        Ok(())
    }
}
