//! Locks that hold across processes, and outlive no holder by more than a short term.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout_at};

use crate::database::{Database, Sql};
use crate::error::Result;
use crate::{Store, fresh_id};

const TERM: Duration = Duration::from_secs(15);
const RENEWAL: Duration = Duration::from_secs(3);
/// A holder that cannot renew gives up this long before another may take over.
const MARGIN: Duration = Duration::from_secs(2);

/// Renewed until it is dropped.
pub struct Lease {
    claim: Claim,
    /// Its sender ends when the lease is lost, and learns when this is dropped.
    held: watch::Receiver<()>,
}

#[derive(Clone)]
struct Claim {
    database: Database,
    name: String,
    holder: String,
}

impl Store {
    /// Gives none while another holds it, in this process or any other.
    pub async fn lease(&self, name: &str) -> Result<Option<Lease>> {
        let (database, asked) = (self.database.clone(), Instant::now());
        let claim = Claim { database, name: name.to_owned(), holder: fresh_id() };
        if !claim.take(TERM).await? {
            return Ok(None);
        }
        let (holding, held) = watch::channel(());
        tokio::spawn(claim.clone().hold(asked, holding));
        Ok(Some(Lease { claim, held }))
    }

    pub async fn is_leased(&self, name: &str) -> Result<bool> {
        let now = self.database.clock();
        let held = format!("SELECT count(*) FROM leases WHERE name = $1 AND expires_at >= {now}");
        Ok(self.database.one::<(i64,)>(Sql::new(held).bind(name)).await?.0 > 0)
    }

    /// True for the first to ask, in any process, and for nobody else within `term`.
    pub async fn spend_once(&self, name: &str, term: Duration) -> Result<bool> {
        let database = self.database.clone();
        Claim { database, name: format!("once {name}"), holder: fresh_id() }.take(term).await
    }

    /// Whether [`Self::spend_once`] would say no.
    pub async fn is_spent(&self, name: &str) -> Result<bool> {
        self.is_leased(&format!("once {name}")).await
    }

    pub(crate) async fn clean_leases(&self) -> Result<()> {
        let over = format!("DELETE FROM leases WHERE expires_at < {}", self.database.clock());
        self.database.execute(Sql::new(over)).await.map(drop)
    }
}

impl Lease {
    /// Ends once it could not be renewed in time. Whatever it guards must then stop.
    pub async fn lost(&self) {
        let _ = self.held.clone().changed().await;
    }

    /// As dropping it, but it is free by the time that this returns, if the database answers.
    pub async fn release(self) {
        self.claim.free().await;
    }
}

impl Claim {
    fn sql(&self, text: String) -> Sql {
        Sql::new(text).bind(&self.name).bind(&self.holder)
    }

    async fn take(&self, term: Duration) -> Result<bool> {
        let (now, term) = (self.database.clock(), term.as_millis());
        let take = self.sql(format!(
            "INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, {now} + {term}) \
             ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, \
             expires_at = excluded.expires_at WHERE leases.expires_at < {now}"
        ));
        Ok(self.database.execute(take).await? > 0)
    }

    async fn renew(&self) -> Result<bool> {
        let (now, term) = (self.database.clock(), TERM.as_millis());
        let renew = self.sql(format!(
            "UPDATE leases SET expires_at = {now} + {term} WHERE name = $1 AND holder = $2"
        ));
        Ok(self.database.execute(renew).await? > 0)
    }

    /// Should this fail, the lease runs out.
    async fn free(&self) {
        let free = self.sql("DELETE FROM leases WHERE name = $1 AND holder = $2".into());
        let _ = self.database.execute(free).await;
    }

    async fn hold(self, taken: Instant, holding: watch::Sender<()>) {
        tokio::select! {
            () = holding.closed() => self.free().await,
            () = self.keep_renewing(taken) => tracing::warn!(self.name, "a lease was lost"),
        }
    }

    async fn keep_renewing(&self, mut renewed: Instant) {
        loop {
            let renew = async {
                sleep(RENEWAL).await;
                (Instant::now(), self.renew().await)
            };
            match timeout_at(renewed + TERM - MARGIN, renew).await {
                Ok((asked, Ok(true))) => renewed = asked,
                Ok((_, Err(_))) => {}
                Ok((_, Ok(false))) | Err(_) => return,
            }
        }
    }
}
