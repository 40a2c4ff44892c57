//! Recipes that wait for approval as a whole, before their first step, and what approving one lets
//! out. A site may post by a GET or over an open WebSocket, where no request could be held.

use cloche_policy::{HostPattern, Kind, Target};
use cloche_protocol::Delivery;
use cloche_protocol::commands::{Consent, Perform};
use serde_json::Value;
use tokio::time::Instant;

use super::{Guard, Outgoing};
use crate::state::{Document, State};

pub const MAX_HELD_RECIPES: usize = 32;

pub struct HeldRecipe {
    pub id: String,
    pub recipe: Perform,
    pub kind: Kind,
    /// The page that the approver sees, and its address.
    pub page: (Document, String),
    /// What the post that it is about says.
    pub post: Value,
    pub deadline: Instant,
    /// It runs when it is sent again.
    pub approved: bool,
}

/// In force while an approved recipe runs.
pub struct Cover {
    pub tab: String,
    pub hosts: Vec<HostPattern>,
    pub kind: Kind,
}

impl Guard {
    /// Those that have not expired.
    pub fn recipes(&mut self) -> &mut Vec<HeldRecipe> {
        self.recipes.retain(|held| held.deadline > Instant::now());
        &mut self.recipes
    }

    pub fn take_recipe(&mut self, is_it: impl Fn(&HeldRecipe) -> bool) -> Option<HeldRecipe> {
        let at = self.recipes().iter().position(is_it)?;
        Some(self.recipes.remove(at))
    }

    pub fn holds_recipe(&self, hold: &str) -> bool {
        self.recipes.iter().any(|it| it.id == hold && !it.approved && it.deadline > Instant::now())
    }

    /// One that opens its own page does not depend on the one that is shown.
    pub(super) fn drop_recipes_of(&mut self, frame: &str, reason: &str) {
        let is_over = |held: &mut HeldRecipe| {
            held.page.0.frame == frame && !matches!(held.recipe.consent, Consent::OnRepeat(_))
        };
        for held in self.recipes.extract_if(.., is_over) {
            self.deliveries.end_hold(&held.id, Delivery::not_sent(reason));
        }
    }

    pub(super) fn awaits_recipe(&self) -> bool {
        self.recipes.iter().any(|held| !held.approved && held.deadline > Instant::now())
    }
}

impl State {
    /// A graver write than the approver was told of, or one that leaves the site, is not covered.
    pub(super) fn is_covered(&self, request: &Outgoing, kind: Kind) -> bool {
        let (Some(cover), Ok(to)) = (&self.guard.cover, Target::of_url(&request.url)) else {
            return false;
        };
        kind <= cover.kind
            && kind != Kind::Upload
            && self.frames.get(&request.frame).is_none_or(|frame| frame.tab == cover.tab)
            && cover.hosts.iter().any(|host| host.matches(&to.host))
    }
}
