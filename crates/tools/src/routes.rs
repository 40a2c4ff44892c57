//! The JSON routes that are no tool's form.

use cloche_policy::identity::Role::{Admin, Agent, Operator};
use cloche_policy::identity::{Identity, Reach};
use cloche_policy::redaction::Redaction;
use cloche_protocol::Effect::{Acts, Reads};
use cloche_protocol::Failure;
use cloche_services::approvals::{Approvals, RememberedRules};
use cloche_services::live::{LiveViews, Shares};
use cloche_services::logins::{Personas, Profiles};
use cloche_services::maintenance::Maintenance;
use cloche_services::overviews::PolicyOverviews;
use cloche_services::traces::Traces;
use cloche_services::{Context, Nothing, RemoteAccess, Services, Spec, outputs};
use cloche_sessions::Policies;

use crate::auto_browser::execute_approval;

type Operation = crate::Operation<Services>;

outputs! {
    Caller {
        /// What `X-Operator-Id` claims, as `name` is what `X-Operator-Name` does.
        id: String,
        name: Option<String>,
        source: &'static str,
        identity: String,
        authenticated: bool,
        roles: Vec<Reach>,
    }
    Redactions {
        enabled: bool,
        policies: Vec<PolicyRedaction>,
    }
    PolicyRedaction {
        namespace: String,
        name: String,
        redaction: Redaction,
    }
}

pub(crate) fn operations() -> impl Iterator<Item = Operation> {
    [approvals(), logins(), watching(), oversight()].into_iter().flatten()
}

fn approvals() -> Vec<Operation> {
    let decision = |name| Spec::new(name, Operator, Acts).for_person().for_dashboard();
    let all = [
        Operation::new(
            Spec::new("approvals.list", Agent, Reads).for_dashboard().polled(),
            Approvals::list,
        )
        .route("GET /approvals", "List the approvals, newest first"),
        Operation::new(
            Spec::new("approvals.get", Agent, Reads).for_dashboard().polled(),
            Approvals::get,
        )
        .route("GET /approvals/{id}", "Get an approval"),
        Operation::new(decision("approvals.approve"), Approvals::approve)
            .route("POST /approvals/{id}/approve", "Approve. This sends nothing"),
        Operation::new(decision("approvals.reject"), Approvals::reject)
            .route("POST /approvals/{id}/reject", "Reject, and drop the write"),
        execute_approval(Spec::new("approvals.execute", Agent, Acts).for_dashboard())
            .route("POST /approvals/{id}/execute", "Send an approved write, once"),
        Operation::new(
            Spec::new("rules.list", Operator, Reads).for_dashboard(),
            RememberedRules::list,
        )
        .route("GET /remembered-rules", "List what approvers have allowed beyond the policies"),
        Operation::new(
            Spec::new("rules.revoke", Operator, Acts).for_dashboard(),
            RememberedRules::revoke,
        )
        .route("DELETE /remembered-rules/{id}", "Revoke a remembered rule"),
    ];
    Operation::group("Approvals", all)
}

fn logins() -> Vec<Operation> {
    let read = |name| Spec::new(name, Agent, Reads);
    let all = [
        Operation::new(read("profiles.list").for_dashboard(), Profiles::list)
            .route("GET /auth-profiles", "List the login profiles"),
        Operation::new(read("profiles.get").for_dashboard(), Profiles::get)
            .route("GET /auth-profiles/{name}", "A profile's sites and age, and no values"),
        Operation::new(Spec::new("profiles.delete", Operator, Acts), Profiles::delete)
            .route("DELETE /auth-profiles/{name}", "Delete a profile"),
        Operation::new(Spec::new("profiles.share", Operator, Acts).for_person(), Profiles::share)
            .route(
                "POST /auth-profiles/{name}/share",
                "Share an agent's own profile with its policy",
            )
            .ignoring_body(),
        Operation::new(read("personas.list").for_dashboard(), Personas::list)
            .route("GET /proxy-personas", "List the proxy personas"),
        Operation::new(Spec::new("personas.set", Admin, Acts).for_person(), Personas::set)
            .route("POST /proxy-personas", "Create or replace a proxy persona"),
        Operation::new(read("personas.get"), Personas::get)
            .route("GET /proxy-personas/{name}", "Get a proxy persona, without its credentials"),
        Operation::new(Spec::new("personas.delete", Admin, Acts), Personas::delete)
            .route("DELETE /proxy-personas/{name}", "Delete a proxy persona"),
    ];
    Operation::group("Logins", all)
}

fn watching() -> Vec<Operation> {
    let spec = |name, effect| Spec::new(name, Operator, effect).for_person().for_dashboard();
    let all = [
        Operation::new(spec("sessions.logs", Reads).polled(), LiveViews::logs)
            .route("GET /sessions/{id}/logs", "The console and the network, unnoticed"),
        Operation::new(spec("shares.create", Acts), Shares::create)
            .route("POST /sessions/{id}/share", "Make a link that only watches"),
        Operation::new(spec("shares.list", Reads).polled(), Shares::list)
            .route("GET /sessions/{id}/shares", "List the links that still work"),
        Operation::new(spec("shares.revoke", Acts), Shares::revoke)
            .route("DELETE /sessions/{id}/shares/{share}", "Revoke a link"),
        Operation::new(
            Spec::new("sessions.timeline", Agent, Reads).for_dashboard().polled(),
            Traces::timeline,
        )
        .route("GET /sessions/{id}/timeline", "The steps, oldest first"),
    ];
    Operation::group("Watching", all)
}

fn oversight() -> Vec<Operation> {
    let read = |name| Spec::new(name, Agent, Reads);
    let all = [
        Operation::new(read("operator").for_dashboard(), caller)
            .route("GET /operator", "Who the caller is"),
        Operation::new(
            Spec::new("policies.list", Operator, Reads).for_dashboard(),
            PolicyOverviews::list,
        )
        .route("GET /policies", "What each policy allows, and the hosts that it refuses most"),
        Operation::new(read("remote_access"), remote_access)
            .route("GET /remote-access", "The public address, and whether the tunnel is up"),
        Operation::new(read("redaction"), redactions)
            .route("GET /pii-scrubber", "The redaction in force"),
        Operation::new(Spec::new("maintenance.status", Admin, Reads), Maintenance::status)
            .route("GET /maintenance/status", "What is kept for how long, and the last cleanup"),
        Operation::new(Spec::new("maintenance.cleanup", Admin, Acts), Maintenance::clean_up)
            .route("POST /maintenance/cleanup", "Remove what is old, now"),
    ];
    Operation::group("Oversight", all)
}

async fn caller(_: &Policies, cx: &Context, _: Nothing) -> Result<Caller, Failure> {
    let Identity { name, authenticated, reach, operator_id, operator_name } = cx.caller().clone();
    let source = if operator_id.is_some() { "header" } else { "anonymous" };
    let id = operator_id.unwrap_or_else(|| "anonymous".to_owned());
    Ok(Caller { id, name: operator_name, source, identity: name, authenticated, roles: reach })
}

async fn remote_access(_: &Policies, cx: &Context, _: Nothing) -> Result<RemoteAccess, Failure> {
    Ok(cx.call.remote_access.clone())
}

async fn redactions(policies: &Policies, cx: &Context, _: Nothing) -> Result<Redactions, Failure> {
    let own = policies.usable_by(cx.caller()).into_iter().map(|it| PolicyRedaction {
        namespace: it.namespace.clone(),
        name: it.name.clone(),
        redaction: it.redaction.clone(),
    });
    Ok(Redactions { enabled: true, policies: own.collect() })
}
