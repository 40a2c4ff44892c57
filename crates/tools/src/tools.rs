//! Calling tools by name.

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_policy::identity::Role;
use cloche_protocol::{Code, Effect, Failure};
use cloche_services::sessions::{Described, HANG_UP};
use cloche_services::{Context, Nothing, Outcome, Pipeline, Services, Spec};
use futures::future::BoxFuture;

use crate::answer::Output;
use crate::arguments::take_common;
use crate::catalogue::{find, spec_of};
use crate::render::{Text, secret_line};
use crate::{Answer, Arguments, Call, CallStatus, Profile, Tool, catalogue, operations, worded};

pub const LIST_TOOLS: Spec = Spec::new("tools.list", Role::Agent, Effect::Reads);
const UNKNOWN_TOOL: Spec = Spec::new("tools.call", Role::Agent, Effect::Reads);

/// Cheap to clone.
#[derive(Clone)]
pub struct Tools {
    pub services: Arc<Services>,
    pub pipeline: Pipeline,
    profile: Profile,
}

impl Tools {
    pub fn new(services: Arc<Services>, profile: Profile) -> Self {
        Self { pipeline: services.pipeline.clone(), services, profile }
    }

    /// For a port that is there only so that a person can watch and decide.
    pub fn dashboard_only(&self) -> Self {
        Self { pipeline: self.pipeline.dashboard_only(), ..self.clone() }
    }

    /// The profile's tools, less those that none of these policies grants.
    pub fn granted_by(&self, policies: &[Arc<Policy>]) -> Vec<&'static Tool> {
        let granted = |grant| policies.iter().any(|it| it.actions.grants.contains(&grant));
        let listed =
            |tool: &&Tool| tool.profile <= self.profile && tool.spec.grant.is_none_or(granted);
        catalogue().iter().filter(listed).collect()
    }

    pub fn listed(&self, cx: &Context) -> Vec<&'static Tool> {
        self.granted_by(&self.services.policies.usable_by(cx.caller()))
    }

    /// Calls a tool by its name or an alias. Fails only when there is no such tool.
    pub fn call<'a>(
        &'a self,
        name: &'a str,
        arguments: Arguments,
        call: Call,
    ) -> BoxFuture<'a, Result<Answer, Failure>> {
        Box::pin(async move {
            let asker = call.clone();
            let mut answer = match find(name) {
                Some(tool) => self.call_tool(tool, arguments, call).await,
                None => Box::pin(self.call_alias(name, arguments, call)).await?,
            };
            if let CallStatus::Held(held, _) = &answer.status {
                answer.question = self.services.elicitation.question(held, &asker);
            }
            Ok(answer)
        })
    }

    async fn call_tool(&self, tool: &Tool, mut arguments: Arguments, mut call: Call) -> Answer {
        let (arguments, channel) =
            (take_common(&mut call, &mut arguments).map(|()| arguments), call.channel);
        let run = |cx: Context| async move {
            // The user's answer to a question takes the place of the call that raised it.
            let Some(answered) = &cx.call.answered else {
                return tool.run(&self.services, &cx, arguments).await;
            };
            let reply = Box::pin(self.services.elicitation.take_answer(&cx, answered)).await?;
            Ok(Answer::new(&cx, reply, |_, _| Output::Text(Text::default())))
        };
        self.pipeline
            .run(tool.spec, call, run)
            .await
            .unwrap_or_else(|it| Answer::failed(worded(it, channel)))
    }

    async fn call_alias(
        &self,
        name: &str,
        arguments: Arguments,
        call: Call,
    ) -> Result<Answer, Failure> {
        let Some(operation) = operations().iter().find(|it| it.declaration.alias == Some(name))
        else {
            let refuse = |cx: Context| async move {
                cx.audit().detail("name", name);
                Err(no_tool(name))
            };
            return self.pipeline.run(UNKNOWN_TOOL, call, refuse).await;
        };
        if call.answered.is_some() && !operation.declaration.is_repeatable {
            return Ok(self
                .call_tool(
                    find(operation.declaration.spec.name).ok_or_else(|| no_tool(name))?,
                    arguments,
                    call,
                )
                .await);
        }
        let mut answer = operation.call(&self.services, &self.pipeline, arguments, call).await;
        if let Some(json) = &answer.json {
            answer.text = json.to_string();
        }
        Ok(answer)
    }

    /// Closes a connection's own session, if it has one.
    pub fn hang_up(&self, call: Call) -> BoxFuture<'_, Result<(), Failure>> {
        Box::pin(
            self.pipeline.run(HANG_UP, call, move |cx| async move {
                self.services.sessions.hang_up(&cx).await
            }),
        )
    }

    /// Tells a model which secrets it can type in the call's session.
    pub async fn secret_lines(&self, call: Call) -> Vec<String> {
        let get = |cx| async move { self.services.sessions.get(&cx, Nothing {}).await };
        let spec = spec_of("browser_get_session");
        match Box::pin(self.pipeline.run(spec, call, get)).await.map(|reply| reply.outcome) {
            Ok(Outcome::Done(Described::Live(_, secrets))) => {
                secrets.iter().map(secret_line).collect()
            }
            _ => Vec::new(),
        }
    }
}

pub(crate) fn no_tool(name: &str) -> Failure {
    let shown = format!("{name:.64}");
    Failure::new(Code::NotFound, format!("there is no tool {shown:?}. List the tools."))
}
