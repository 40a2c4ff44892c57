//! Asking the user of an MCP client, where the policy lets them approve.

use cloche_policy::Kind;
use cloche_protocol::{Code, Failure};
use cloche_store::{Approval, ApprovalStatus, HeldWrite};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Decision, Held, page_url};
use crate::audit::Entry;
use crate::outcome::Outcome;
use crate::render::one_line;
use crate::{Call, Tools, arguments, bounds};

const MAX_BODY_BYTES: usize = 1000;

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

impl Tools {
    /// Each approval is asked about once.
    pub(crate) fn question(
        &self,
        Held { approval, fresh }: &Held,
        call: &Call,
    ) -> Option<Question> {
        if !fresh || !self.lets_the_user_approve(approval) {
            return None;
        }
        let (id, HeldWrite { kind, action, origin, method, url, body, .. }) =
            (&approval.id, &approval.write);
        let mut lines = vec![
            format!("Send this request ({kind})?"),
            format!("Action: {action}"),
            format!("Page: {origin}"),
            format!("Request: {method} {url}"),
        ];
        lines.extend(body.clone().map(|mut body| {
            bounds::cut(&mut body, MAX_BODY_BYTES);
            format!("Body: {body}")
        }));
        lines.push(format!("Screenshot and headers: {}", page_url(id, call.link_base())));
        let mut properties = json!({});
        if *kind == Kind::Write {
            properties["scope"] = json!({
                "type": "string",
                "title": "Allow it once, or this method and path for the session",
                "enum": ["once", "session"],
                "default": "once",
            });
        }
        let params = json!({
            "mode": "form",
            "message": lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n"),
            "requestedSchema": { "type": "object", "properties": properties },
        });
        let state = format!("{id}.{}", self.store.keys().sign("question", &asked(id, call)));
        Some(Question { state, params })
    }

    /// Takes the user's answer in place of running the action again.
    pub(crate) async fn take_answer(
        &self,
        Answered { state, result }: &Answered,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (id, signature) = state.split_once('.').unwrap_or_default();
        if !self.store.keys().signed("question", &asked(id, call), signature) {
            let message = "this requestState is not one that Cloche gave you. Nothing was done.";
            return Err(Failure::new(Code::Forbidden, message));
        }
        let mut approval = self.find_approval(id, call, entry).await?;
        let approve = result["action"] == "accept";
        if (approve || result["action"] == "decline")
            && approval.status == ApprovalStatus::Pending
            && self.lets_the_user_approve(&approval)
        {
            let scope = [("scope".to_owned(), result["content"]["scope"].clone())];
            let decision: Decision = arguments::decode(scope.into_iter().collect())?;
            let by = format!("the MCP user of {}", call.caller.name);
            approval = self.apply(&approval, approve, decision, by, call).await?;
        }
        self.execute(approval, call, entry, outcome).await
    }

    fn lets_the_user_approve(&self, approval: &Approval) -> bool {
        let policy = self.policy_named(&approval.namespace, &approval.policy);
        policy.is_some_and(|policy| policy.approvals.elicitation)
    }
}
