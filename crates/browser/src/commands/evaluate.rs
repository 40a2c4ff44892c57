//! The agent's own script, run in the page's world.

use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallFunctionOnParams, CompileScriptParams, EvaluateParams,
};
use cloche_protocol::commands::Evaluate;
use cloche_protocol::outputs::Evaluation;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure};
use serde_json::{Value, json};

use crate::driver::{Handler, Intent, Step, StepKind, Targets};
use crate::page::{HANDLES, Page, page_changed};
use crate::scripts::around_script;
use crate::secrets::{ContentKind, OVERLAP_BYTES};
use crate::text::{MAX_ANSWER_BYTES, field, quote};
use crate::{Done, Result};

/// Leaves room within 50 KB for the lines around it.
const MAX_RESULT_BYTES: usize = MAX_ANSWER_BYTES - 1000;

impl Handler for Evaluate {
    async fn run(self, step: &mut Step<'_>) -> Result<Done<Evaluation>> {
        let browser = step.page.browser;
        let Self { function, target } = self;
        browser.update(|state| state.secrets.admit_script())?;
        let element = step.locate_optional(target.as_deref()).await?;
        step.begin(element.as_ref().map(|element| &element.document)).await?;
        let expression = as_expression(&mut step.page, &function).await?;
        let function = around_script(&expression, MAX_RESULT_BYTES + OVERLAP_BYTES);
        let ran = match element {
            Some(element) => {
                step.page.call_on::<String>(&element, "checkRef").await?;
                let node = step.page.describe(&element).await?["backendNodeId"]
                    .as_i64()
                    .ok_or_else(page_changed)?;
                let object = step.page.resolve_node(&element.document, node, None).await?;
                let command = CallFunctionOnParams {
                    object_id: Some(object.into()),
                    await_promise: Some(true),
                    ..CallFunctionOnParams::new(function)
                };
                step.delivered = true;
                step.page.ask(&element.document.session, command).await
            }
            None => {
                let session = step.page.tab().await?.session;
                let command = EvaluateParams {
                    await_promise: Some(true),
                    object_group: Some(HANDLES.to_owned()),
                    ..EvaluateParams::new(format!("({function})()"))
                };
                step.delivered = true;
                step.page.ask(&session, command).await
            }
        };
        let ran = match ran {
            Err(failure) if failure == page_changed() => {
                browser.notice("The page was left before the script returned.");
                let Done { report, .. } = step.finish().await?;
                return Ok(Done { output: Evaluation::default(), report });
            }
            ran => ran?,
        };
        let redactor = browser.redactor(ContentKind::PageText);
        if let Some(details) = ran.get("exceptionDetails") {
            let thrown = &details["exception"];
            let said = thrown["description"]
                .as_str()
                .map_or_else(|| thrown["value"].to_string(), str::to_owned);
            let said = redactor.clipped(&said, 1000);
            let first_line = said.lines().next().unwrap_or_default();
            let problem = format!("the script threw {}.", quote(first_line, 500));
            return Err(Failure::new(Code::ScriptError, problem));
        }
        let whole = field(&ran["result"], "value");
        let text = redactor.clipped(whole, MAX_RESULT_BYTES);
        if whole.len() > MAX_RESULT_BYTES {
            browser.notice("The result was cut at 50 KB. Return less.");
        }
        let result = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.clone()));
        let mut done = step.finish().await?;
        done.report.changes.take_if(|changes| changes.is_empty());
        Ok(done.with(text, Evaluation { result }))
    }

    fn intent(&self) -> Intent {
        Intent { verb: "run a script", kind: StepKind::Script, ..Intent::default() }
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![match self.target {
            None => RecordedAction::Evaluate { script: self.function.clone() },
            Some(_) => RecordedAction::Gap { what: "a script that ran on an element".to_owned() },
        }])
    }
}

/// A script of several statements gives the value of its last, as in a console.
async fn as_expression(page: &mut Page<'_>, script: &str) -> Result<String> {
    let expression = format!("({}\n)", script.trim().trim_end_matches(';'));
    let session = page.tab().await?.session;
    let compiled = page.ask(&session, CompileScriptParams::new(&expression, "", false)).await?;
    let is_expression = compiled.get("exceptionDetails").is_none();
    Ok(if is_expression { expression } else { format!("(0, eval)({})", json!(script)) })
}
