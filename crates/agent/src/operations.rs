//! The JSON routes of providers, jobs and schedules.

use std::sync::{Arc, LazyLock};

use cloche_policy::identity::Role::{Agent, Operator};
use cloche_protocol::Effect::{Acts, Reads};
use cloche_services::Spec;

use crate::{Agents, Authors, Jobs, Schedules};

type Operation = cloche_tools::Operation<AgentServices>;

pub struct AgentServices {
    pub agents: Agents,
    pub jobs: Jobs,
    pub schedules: Schedules,
}

impl AgentServices {
    pub fn new(agents: Agents, authors: Arc<dyn Authors>) -> Self {
        let jobs = Jobs { agents: agents.clone(), authors, wake: Arc::default() };
        Self { agents, schedules: Schedules { jobs: jobs.clone() }, jobs }
    }
}

impl AsRef<Agents> for AgentServices {
    fn as_ref(&self) -> &Agents {
        &self.agents
    }
}

impl AsRef<Jobs> for AgentServices {
    fn as_ref(&self) -> &Jobs {
        &self.jobs
    }
}

impl AsRef<Schedules> for AgentServices {
    fn as_ref(&self) -> &Schedules {
        &self.schedules
    }
}

pub fn operations() -> &'static [Operation] {
    static ALL: LazyLock<Vec<Operation>> = LazyLock::new(|| {
        let providers = Operation::new(
            Spec::new("agent.providers", Agent, Reads),
            Agents::providers,
        )
        .route("GET /agent/providers", "Which model providers are ready, and what is missing");
        let groups = [
            Operation::group("Agents", [providers]),
            Operation::group("Jobs", jobs()),
            Operation::group("Jobs", schedules()),
        ];
        groups.into_iter().flatten().collect()
    });
    &ALL
}

fn jobs() -> [Operation; 6] {
    let (read, change) =
        (|name| Spec::new(name, Agent, Reads).polled(), |name| Spec::new(name, Agent, Acts));
    [
        Operation::new(change("jobs.queue"), Jobs::queue_step)
            .route("POST /sessions/{id}/agent/jobs/step", "Queue one step of a model's")
            .accepted(),
        Operation::new(change("jobs.queue"), Jobs::queue_run)
            .route("POST /sessions/{id}/agent/jobs/run", "Queue a model's run")
            .accepted(),
        Operation::new(read("jobs.list"), Jobs::list)
            .route("GET /agent/jobs", "List the jobs, newest first"),
        Operation::new(read("jobs.get"), Jobs::get)
            .route("GET /agent/jobs/{id}", "Get a job and its steps"),
        Operation::new(change("jobs.cancel"), Jobs::cancel)
            .route("POST /agent/jobs/{id}/cancel", "Stop a job"),
        Operation::new(change("jobs.resume"), Jobs::resume)
            .route("POST /agent/jobs/{id}/resume", "Queue an ended job again")
            .accepted(),
    ]
}

fn schedules() -> [Operation; 7] {
    let (read, change) =
        (|name| Spec::new(name, Operator, Reads).polled(), |name| Spec::new(name, Operator, Acts));
    [
        Operation::new(change("crons.create"), Schedules::create)
            .route("POST /crons", "Create a schedule"),
        Operation::new(read("crons.list"), Schedules::list)
            .route("GET /crons", "List the schedules"),
        Operation::new(read("crons.get"), Schedules::get)
            .route("GET /crons/{id}", "Get a schedule"),
        Operation::new(change("crons.update"), Schedules::update)
            .route("PATCH /crons/{id}", "Change a schedule"),
        Operation::new(change("crons.delete"), Schedules::delete)
            .route("DELETE /crons/{id}", "Delete a schedule"),
        Operation::new(read("crons.runs"), Schedules::runs)
            .route("GET /crons/{id}/runs", "List a schedule's jobs"),
        Operation::new(change("crons.run"), Schedules::run)
            .route("POST /crons/{id}/run", "Run a schedule now")
            .accepted(),
    ]
}
