//! Approvals. `lifecycle` says which change may follow which.

mod announcing;
mod lifecycle;
mod record;

use cloche_policy::identity::{Identity, Visibility};
use cloche_protocol::{ApproverCopy, Delivery};
pub use lifecycle::Change;
pub use record::{Approval, ApprovalStatus, AskingJob, HeldWrite};
use serde::Deserialize;
use serde_json::json;

use self::lifecycle::State;
use self::record::{COLUMNS, Row};
use crate::database::{Sql, push_equal, push_visible};
use crate::error::Result;
use crate::rules::OF_ENDED_SESSION;
use crate::{Store, now};

pub(crate) const OPEN: &str = "status IN ('pending', 'approved')";

/// For this long after its execution, a write's answer is still asked for.
const FLIGHT_MILLIS: i64 = 600_000;

#[derive(sqlx::FromRow)]
pub struct Unsettled {
    pub id: String,
    pub session_id: String,
    pub browser: String,
    pub hold_id: String,
    pub in_flight: bool,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApprovalFilter {
    pub status: Option<ApprovalStatus>,
    pub session_id: Option<String>,
    pub limit: Option<u32>,
}

impl Store {
    /// Does nothing, and gives false, if that hold has an approval already.
    pub async fn add_approval(
        &self,
        approval: &Approval,
        screenshot: Option<Vec<u8>>,
        copy: Option<&ApproverCopy>,
        caller: &Identity,
    ) -> Result<bool> {
        let id = &approval.id;
        let write = self.keys.seal(&format!("write {id}"), serde_json::to_vec(&approval.write)?)?;
        let screenshot = screenshot.map(|it| self.keys.seal(&format!("screenshot {id}"), it));
        let copy = copy.map(|it| self.keys.seal(&format!("copy {id}"), serde_json::to_vec(it)?));
        let mut sql = Sql::new(
            "INSERT INTO approvals (id, namespace, policy, session_id, session_created_at, \
             browser, hold_id, requester, status, created_at, updated_at, expires_at, \
             created_by, sealed_write, sealed_copy, sealed_screenshot) VALUES (",
        );
        (sql.separated(", ").push_bind(id).push_bind(&approval.namespace))
            .push_bind(&approval.policy)
            .push_bind(&approval.session_id)
            .push_bind(approval.session_created_at.as_millisecond())
            .push_bind(&approval.browser)
            .push_bind(&approval.hold_id)
            .push_bind(&approval.requester)
            .push("'pending'")
            .push_bind(approval.created_at.as_millisecond())
            .push_bind(approval.created_at.as_millisecond())
            .push_bind(approval.expires_at.as_millisecond())
            .push_bind(&approval.created_by)
            .push_bind(write)
            .push_bind(copy.transpose()?)
            .push_bind(screenshot.transpose()?);
        sql.push(") ON CONFLICT (browser, hold_id) DO NOTHING");
        self.change_once(sql, approval.event(ApprovalStatus::Pending).by(caller)).await
    }

    /// Gives false if the approval was no longer in a state for that change.
    pub async fn change_approval(
        &self,
        approval: &Approval,
        change: Change,
        caller: &Identity,
    ) -> Result<bool> {
        let Some(to) = State::ALL.into_iter().find_map(|state| state.after(&change, false)) else {
            return Ok(false);
        };
        let (in_flight, to) = (to == State::InFlight, to.status());
        let [from, from_if_overdue] =
            [false, true].map(|is_overdue| states_before(&change, is_overdue));
        let (now, mut event) = (now().as_millisecond(), approval.event(to).by(caller));
        let mut sql = Sql::new("UPDATE approvals SET status = ");
        sql.push_bind(to.to_string()).push(", updated_at = ").push_bind(now);
        if let Change::Approve { scope, assets_only, .. } = &change {
            sql.push(", scope = ").push_bind(*scope);
            sql.push(", assets_only = ").push_bind(json!(assets_only).to_string());
            event.details["scope"] = json!(scope);
        }
        let delivery = match &change {
            Change::Execute => Some(Delivery::unknown("its browser has not answered")),
            Change::Deliver(delivery) => Some(delivery.clone()),
            Change::Close(reason) => Some(Delivery::not_sent(reason)),
            _ => None,
        };
        sql.push(", delivery = ").push_bind(delivery.as_ref().map(|it| json!(it).to_string()));
        sql.push(", in_flight = ").push_bind(in_flight);
        match &change {
            Change::Postpone => event.status = "postponed".to_owned(),
            Change::Deliver(_) | Change::Close(_) => event.details["outcome"] = json!(delivery),
            _ => {}
        }
        // The write's own event tells the site's answer.
        let is_news = to != ApprovalStatus::Executed || matches!(change, Change::Execute);
        match change {
            Change::Approve { by, comment, .. } | Change::Reject { by, comment } => {
                event.details["decided_by"] = json!(by);
                event.details["comment"] = json!(comment);
                sql.push(", decided_at = ").push_bind(now).push(", decided_by = ").push_bind(by);
                sql.push(", comment = ").push_bind(comment)
            }
            Change::Execute => sql.push(", executed_at = ").push_bind(now),
            _ if to == ApprovalStatus::Executed => &mut sql,
            _ => sql.push(", executed_at = NULL"),
        };
        sql.push(" WHERE id = ").push_bind(&approval.id).push(" AND CASE WHEN expires_at > ");
        sql.push_bind(now).push(format_args!(" THEN {from} ELSE {from_if_overdue} END"));
        self.change_once(sql, is_news.then_some(event)).await
    }

    pub async fn approval(&self, id: &str) -> Result<Option<Approval>> {
        let mut sql = select();
        sql.push("id = ").push_bind(id);
        Ok(self.fetch_approvals(sql).await?.pop())
    }

    pub async fn approval_for(&self, browser: &str, hold_id: &str) -> Result<Option<Approval>> {
        let mut sql = select();
        sql.push("browser = ").push_bind(browser).push(" AND hold_id = ").push_bind(hold_id);
        Ok(self.fetch_approvals(sql).await?.pop())
    }

    pub async fn count_open_approvals(&self, browser: &str) -> Result<i64> {
        let mut sql = Sql::new(format!("SELECT count(*) FROM approvals WHERE {OPEN}"));
        sql.push(" AND browser = ").push_bind(browser);
        Ok(self.database.one::<(i64,)>(sql).await?.0)
    }

    /// The approvals that wait for a person, each as its browser and its id. The oldest come last.
    pub async fn pending_approval_ids(&self) -> Result<Vec<(String, String)>> {
        let sql = Sql::new(
            "SELECT browser, id FROM approvals WHERE status = 'pending' AND expires_at > $1 \
             ORDER BY created_at DESC LIMIT 5000",
        );
        self.database.all(sql.bind(now().as_millisecond())).await
    }

    /// Newest first.
    pub async fn approvals(
        &self,
        filter: &ApprovalFilter,
        visible: &Visibility,
    ) -> Result<Vec<Approval>> {
        let mut sql = select();
        push_visible(&mut sql, visible);
        push_equal(&mut sql, "session_id", &filter.session_id);
        if let Some(status) = filter.status {
            sql.push(format_args!(" AND CASE WHEN {OPEN} AND expires_at <= "));
            sql.push_bind(now().as_millisecond()).push(" THEN 'expired' ELSE status END = ");
            sql.push_bind(status.to_string());
        }
        sql.push(" ORDER BY created_at DESC LIMIT ");
        sql.push_bind(i64::from(filter.limit.unwrap_or(100).clamp(1, 500)));
        self.fetch_approvals(sql).await
    }

    pub async fn approval_screenshot(&self, id: &str) -> Result<Option<Vec<u8>>> {
        let sql = Sql::new("SELECT sealed_screenshot FROM approvals WHERE id = $1").bind(id);
        let row: Option<(Option<Vec<u8>>,)> = self.database.optional(sql).await?;
        row.and_then(|(sealed,)| sealed)
            .map(|it| self.keys.open(&format!("screenshot {id}"), &it))
            .transpose()
    }

    pub async fn approver_copy(&self, id: &str) -> Result<Option<ApproverCopy>> {
        let sql = Sql::new("SELECT sealed_copy FROM approvals WHERE id = $1").bind(id);
        let row: Option<(Option<Vec<u8>>,)> = self.database.optional(sql).await?;
        let Some((Some(sealed),)) = row else { return Ok(None) };
        Ok(serde_json::from_slice(&self.keys.open(&format!("copy {id}"), &sealed)?)?)
    }

    /// Those whose browser may have news: they are open, or lately executed with no final outcome.
    pub async fn unsettled_approvals(&self) -> Result<Vec<Unsettled>> {
        let sql = Sql::new(format!(
            "SELECT id, session_id, browser, hold_id, in_flight FROM approvals \
             WHERE {OPEN} OR (in_flight AND updated_at > $1) ORDER BY created_at DESC LIMIT 5000"
        ));
        self.database.all(sql.bind(now().as_millisecond() - FLIGHT_MILLIS)).await
    }

    /// Ends the approvals that are overdue, or whose session has ended.
    pub async fn settle_approvals(&self) -> Result<()> {
        let mut sql = select();
        sql.push(OPEN).push(" AND (expires_at <= ").push_bind(now().as_millisecond());
        sql.push(format_args!(" OR {OF_ENDED_SESSION}) LIMIT 500"));
        for approval in self.fetch_approvals(sql).await? {
            let overdue = approval.status == ApprovalStatus::Expired;
            let change =
                if overdue { Change::Expire } else { Change::Close("its session ended".into()) };
            self.change_approval(&approval, change, &Identity::default()).await?;
        }
        Ok(())
    }

    /// One that no listed key opens counts as absent, so that it does not hide the others.
    async fn fetch_approvals(&self, sql: Sql) -> Result<Vec<Approval>> {
        let rows: Vec<Row> = self.database.all(sql).await?;
        let open = |row: Row| {
            let opened = row.open(&self.keys);
            opened.inspect_err(|cause| tracing::warn!(%cause, "cannot read an approval")).ok()
        };
        Ok(rows.into_iter().filter_map(open).collect())
    }
}

/// A condition on a row: it is in a state that takes the change.
fn states_before(change: &Change, is_overdue: bool) -> String {
    let allowed = State::ALL.into_iter().filter(|state| state.after(change, is_overdue).is_some());
    let is_in = |state: State| match state {
        State::InFlight => "status = 'executed' AND in_flight".to_owned(),
        State::Delivered => "status = 'executed' AND NOT in_flight".to_owned(),
        other => format!("status = '{}'", other.status()),
    };
    allowed.fold("FALSE".to_owned(), |all, state| format!("{all} OR {}", is_in(state)))
}

fn select() -> Sql {
    Sql::new(format!("SELECT {COLUMNS} FROM approvals WHERE "))
}
