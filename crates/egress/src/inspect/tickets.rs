//! Finding the ticket for a write, and spending it.

use cloche_guard::Request;
use cloche_guard::outside::{BodyCheck, Cover, Demand};
use cloche_policy::Site;
use cloche_protocol::AllowedBy;
use cloche_protocol::tickets::{Spending, Ticket, TicketScope};

use crate::directory::Member;
use crate::lookup::Lookup;

pub(super) struct Pass {
    pub allowed_by: AllowedBy,
    pub body: Option<BodyCheck>,
    pub spent: Option<Spending>,
}

impl From<AllowedBy> for Pass {
    fn from(allowed_by: AllowedBy) -> Self {
        Self { allowed_by, body: None, spent: None }
    }
}

/// None if no ticket is good for it. An error is a gateway that cannot be asked.
pub(super) async fn redeem(
    lookup: &Lookup,
    member: &Member,
    demand: &Demand,
    request: &Request,
    site: Site,
) -> Result<Option<Pass>, String> {
    let _turn = member.allowance.ticket_lookups.acquire().await;
    let mut tickets = lookup.ask(|source| source.tickets(&member.label)).await?;
    // One that is spent by any write to its site comes last.
    tickets.sort_by_key(|ticket| match ticket.scope {
        TicketScope::Request(_) => 0,
        TicketScope::Load(_) => 1,
        TicketScope::Callback(_) | TicketScope::SignIn(_) => 3,
        _ => 2,
    });
    for Ticket { id, scope } in &tickets {
        let Some(Cover { body, earns }) = demand.meets(scope, request) else { continue };
        let spent = scope.is_single_use().then(|| Spending {
            ticket: id.clone(),
            site: site.clone(),
            nonce: uuid::Uuid::new_v4().to_string(),
        });
        if let Some(spending) = &spent
            && !lookup.ask(|source| source.spend(spending)).await?
        {
            continue;
        }
        if let Some(earned) = earns.filter(|it| tickets.iter().all(|own| own.scope != *it)) {
            lookup.ask(|source| source.add_ticket(&member.label, &earned)).await?;
        }
        return Ok(Some(Pass { allowed_by: scope.allowed_by(), body, spent }));
    }
    Ok(None)
}
