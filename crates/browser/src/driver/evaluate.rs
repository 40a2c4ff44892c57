//! The agent's own script, run in the page's world.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallFunctionOnParams, CompileScriptParams, EvaluateParams,
};
use cloche_protocol::commands::Evaluate;
use cloche_protocol::{Code, Failure, Reply};
use serde_json::{Value, json};

use super::page::{HANDLES, page_changed};
use super::{Driver, MAX_ANSWER_BYTES, Outcome};
use crate::scripts::around_script;
use crate::secrets::{Matter, OVERLAP_BYTES};
use crate::text::{field, quote};

/// Leaves room within 50 KB for the lines around it.
const MAX_RESULT_BYTES: usize = MAX_ANSWER_BYTES - 1000;

impl Driver {
    /// A script of several statements gives the value of its last, as in a console.
    async fn as_expression(&mut self, script: &str) -> Outcome<String> {
        let expression = format!("({}\n)", script.trim().trim_end_matches(';'));
        let session = self.tab().await?.session;
        let compiled = self.ask(&session, CompileScriptParams::new(&expression, "", false)).await?;
        let is_expression = compiled.get("exceptionDetails").is_none();
        Ok(if is_expression { expression } else { format!("(0, eval)({})", json!(script)) })
    }

    pub(super) async fn evaluate(&mut self, Evaluate { function, target }: Evaluate) -> Outcome {
        self.browser.update(|state| state.secrets.admit_script())?;
        let element = self.locate_optional(target.as_deref()).await?;
        self.begin(element.as_ref().map(|element| &element.document)).await?;
        let function =
            around_script(&self.as_expression(&function).await?, MAX_RESULT_BYTES + OVERLAP_BYTES);
        let ran = match element {
            Some(element) => {
                self.call::<String>(
                    &element.document,
                    "checkRef",
                    json!({ "ref": element.number }),
                )
                .await?;
                let node = self.describe(&element).await?["backendNodeId"]
                    .as_i64()
                    .ok_or_else(page_changed)?;
                let command = CallFunctionOnParams {
                    object_id: Some(self.resolve_node(&element.document, node, None).await?.into()),
                    await_promise: Some(true),
                    ..CallFunctionOnParams::new(function)
                };
                self.delivered = true;
                self.ask(&element.document.session, command).await
            }
            None => {
                let session = self.tab().await?.session;
                let command = EvaluateParams {
                    await_promise: Some(true),
                    object_group: Some(HANDLES.to_owned()),
                    ..EvaluateParams::new(format!("({function})()"))
                };
                self.delivered = true;
                self.ask(&session, command).await
            }
        };
        let ran = match ran {
            Err(failure) if failure == page_changed() => {
                self.notice("The page was left before the script returned.");
                return self.finish().await;
            }
            ran => ran?,
        };
        let redactor = self.redactor(Matter::PageText);
        if let Some(details) = ran.get("exceptionDetails") {
            let thrown = &details["exception"];
            let said = thrown["description"]
                .as_str()
                .map_or_else(|| thrown["value"].to_string(), str::to_owned);
            let said = redactor.clipped(&said, 1000);
            let first_line = said.lines().next().unwrap_or_default();
            return Err(Failure::new(
                Code::ScriptError,
                format!("the script threw {}.", quote(first_line, 500)),
            ));
        }
        let whole = field(&ran["result"], "value");
        let text = redactor.clipped(whole, MAX_RESULT_BYTES);
        if whole.len() > MAX_RESULT_BYTES {
            self.notice("The result was cut at 50 KB. Return less.");
        }
        let result = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.clone()));
        let reply = self.finish().await?;
        let changes = reply.changes.filter(|changes| !changes.is_empty());
        Ok(Reply { text: Some(text), data: json!({ "result": result }), changes, ..reply })
    }
}
