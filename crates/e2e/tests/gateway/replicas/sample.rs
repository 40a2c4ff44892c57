//! A gateway on a store that an earlier release made.

use cloche_testkit::servers::Postgres;
use cloche_testkit::{Gateway, repository};

use crate::get;

#[tokio::test]
async fn the_jobs_and_schedules_of_every_stored_dump_are_served() {
    let samples = std::fs::read_dir(repository().join("crates/store/tests/samples")).unwrap();
    let dumps = samples.map(|sample| sample.unwrap().path().join("postgres.sql"));
    let dumps = Vec::from_iter(dumps.filter(|dump| dump.exists()));
    assert!(!dumps.is_empty());
    for dump in dumps {
        let url = Postgres::shared().database();
        Postgres::run("psql", &["-Xq", "-vON_ERROR_STOP=1", "-f", dump.to_str().unwrap(), &url]);
        // Or cleanup would take the job, and the schedule would come due.
        let rest = "UPDATE jobs SET updated_at = 1e14; UPDATE schedules SET next_run_at = NULL";
        Postgres::psql(&url, rest);
        let key = ("CLOCHE_ENCRYPTION_KEY", "the-key-of-the-stored-samples-0001");
        let args = ["--allow", "example.test"];
        let gateway = Gateway::start_with(&args, &[("CLOCHE_DATABASE_URL", &url), key]);
        let job = Postgres::psql(&url, "SELECT id FROM jobs");
        for path in [&format!("/agent/jobs/{job}"), "/crons"] {
            assert!(get(&gateway, path).await.to_string().contains("Read the sample"), "{path}");
        }
        assert!(get(&gateway, "/proxy-personas").await.to_string().contains("proxy.test"));
    }
}
