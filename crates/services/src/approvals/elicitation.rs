//! Asking the user of an MCP client, where the policy lets them approve.

use std::sync::Arc;

use cloche_policy::Kind;
use cloche_protocol::{ApproverCopy, Code, Failure};
use cloche_sessions::Policies;
use cloche_store::{Approval, ApprovalStatus, HeldWrite, Store};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::remembering::scopes;
use super::summary::{ShownFields, sentence};
use super::{Approvals, Decision, HeldWrites, find};
use crate::{Call, Context, Held, Reply, one_line};

/// A longer request is not cut to fit. Its link is given instead.
const MAX_MESSAGE_BYTES: usize = 8000;
const USUAL_HEADERS: [&str; 4] = ["content-type", "cookie", "origin", "referer"];

#[derive(Serialize, Deserialize)]
pub struct Question {
    /// Names the approval, and is signed for the one who was asked.
    pub state: String,
    /// The parameters of `elicitation/create`.
    pub params: Value,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answered {
    pub state: String,
    /// The result of `elicitation/create`.
    pub result: Value,
}

fn asked(id: &str, call: &Call) -> String {
    json!([id, call.caller.name]).to_string()
}

pub struct Elicitation {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) approvals: Arc<Approvals>,
    pub(crate) writes: Arc<HeldWrites>,
}

impl Elicitation {
    /// Each approval is asked about once.
    pub fn question(&self, Held { approval, is_new }: &Held, call: &Call) -> Option<Question> {
        if !is_new || !self.lets_the_user_approve(approval) {
            return None;
        }
        let (id, HeldWrite { kind, reason, action, origin, for_approver, already_sent, .. }) =
            (&approval.id, &approval.write);
        let copy @ ApproverCopy { request, hidden, .. } = for_approver.as_ref()?;
        let ShownFields { fields, fields_cut } = ShownFields::new(approval, copy);
        let question = match kind {
            Kind::Host => "Open these hosts",
            Kind::Disclosure => "Let this leave",
            _ => "Send this request",
        };
        let mut lines = vec![sentence(&approval.write)];
        lines.extend(fields.iter().map(|field| format!("- {}", field.line())));
        lines.extend([format!("Why: {reason}"), format!("Action: {action}")]);
        lines.extend((!origin.is_empty()).then(|| format!("Page: {origin}")));
        lines.push(format!("Request: {} {}", request.method, request.url));
        let headers =
            request.headers.iter().filter(|(name, _)| !USUAL_HEADERS.contains(&name.as_str()));
        lines.extend(headers.map(|(name, value)| format!("Header {name}: {value}")));
        lines.extend(already_sent.iter().map(|name| format!("Already sent: {name}")));
        lines.extend((!hidden.is_empty()).then(|| format!("Not shown: {}.", hidden.join("; "))));
        lines.push(format!("Screenshot: {}", call.approval_link(id)));
        let message = Vec::from_iter(lines.iter().map(|line| one_line(line))).join("\n");
        if fields_cut || message.len() > MAX_MESSAGE_BYTES {
            return None;
        }
        // Some clients accept by themselves any form that they can leave empty.
        let mut properties = json!({
            "decision": {
                "type": "string",
                "title": format!("{question}?"),
                "enum": ["reject", "approve"],
            },
        });
        let policy = self.policies.named(&approval.namespace, &approval.policy);
        let scopes = scopes(approval, policy.as_deref());
        if scopes.len() > 1 && *kind != Kind::Disclosure {
            let (title, scopes) = match kind {
                Kind::Host => ("Open them for this session, or for good", &scopes[1..]),
                _ => ("Allow it once, or its like for longer", &scopes[..]),
            };
            properties["scope"] =
                json!({ "type": "string", "title": title, "enum": scopes, "default": scopes[0] });
        }
        let schema =
            json!({ "type": "object", "properties": properties, "required": ["decision"] });
        let params = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        let state = format!("{id}.{}", self.store.keys().sign("question", &asked(id, call)));
        Some(Question { state, params })
    }

    /// Takes the user's answer in place of running the action again.
    pub async fn take_answer(
        &self,
        cx: &Context,
        Answered { state, result }: &Answered,
    ) -> Result<Reply<Value>, Failure> {
        let (id, signature) = state.split_once('.').unwrap_or_default();
        if !self.store.keys().signed("question", &asked(id, &cx.call), signature) {
            let message = "this requestState is not one that Cloche gave you. Nothing was done.";
            return Err(Failure::new(Code::Forbidden, message));
        }
        let mut approval = find(&self.store, cx, id).await?;
        let decision = match (result["action"].as_str(), result["content"]["decision"].as_str()) {
            (Some("accept"), Some("approve")) => Some(true),
            (Some("accept"), Some("reject")) | (Some("decline"), _) => Some(false),
            _ => None,
        };
        if let Some(approve) = decision
            && approval.status == ApprovalStatus::Pending
            && self.lets_the_user_approve(&approval)
        {
            let scope = Deserialize::deserialize(&result["content"]["scope"]);
            let scope =
                scope.map_err(|_| Failure::invalid("scope must be once, session or always."))?;
            let (decision, by) = (
                Decision { id: id.to_owned(), comment: None, scope, assets_only: None },
                format!("the MCP user of {}", cx.caller().name),
            );
            approval = self.approvals.decide(cx, &approval, approve, decision, by).await?;
        }
        self.writes.execute_if_approved(cx, approval).await
    }

    fn lets_the_user_approve(&self, approval: &Approval) -> bool {
        let policy = self.policies.named(&approval.namespace, &approval.policy);
        policy.is_some_and(|policy| policy.approvals.elicitation)
    }
}
