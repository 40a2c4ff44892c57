//! Tabs and their size.

use chromiumoxide_cdp::cdp::browser_protocol::target::{CloseTargetParams, CreateTargetParams};
use cloche_protocol::commands::{Resize, TabAction, Tabs};
use cloche_protocol::{Code, Failure, Reply, Viewport};
use serde_json::json;

use super::{Driver, Outcome};
use crate::cdp::BROWSER;
use crate::state::{MAX_TABS, Tab, viewport_override};
use crate::text::{field, quote};

impl Driver {
    pub(super) async fn tabs(&mut self, Tabs { action, index, url }: Tabs) -> Outcome {
        let reply = match action {
            TabAction::List => Reply::default(),
            TabAction::New => {
                let url = url.map(|url| self.check_address(&url)).transpose()?;
                if self.browser.read(|state| state.tabs.len()) >= MAX_TABS {
                    return Err(Failure::new(
                        Code::LimitExceeded,
                        format!("a session has at most {MAX_TABS} tabs. Close one first."),
                    ));
                }
                self.open_tab().await?;
                match url {
                    Some(url) => self.navigate(&url).await?,
                    None => Reply::default(),
                }
            }
            TabAction::Select => {
                let index =
                    index.ok_or_else(|| Failure::invalid("select needs the index of a tab."))?;
                let tab = self.tab_at(index)?;
                self.browser
                    .update(|state| (state.active, state.downloads.opened_pdf) = (tab.id, None));
                self.show_active_tab().await?
            }
            TabAction::Close => {
                let active = self.tab().await?;
                let tab = index.map_or(Ok(active.clone()), |index| self.tab_at(index))?;
                self.close_tab(&tab).await?;
                if tab.id == active.id { self.show_active_tab().await? } else { Reply::default() }
            }
        };
        let tabs = self.browser.read(|state| state.tab_list());
        let line = |tab: &cloche_protocol::TabInfo| {
            format!(
                "{}: {} {}{}",
                tab.index,
                quote(&tab.url, 120),
                quote(&tab.title, 60),
                if tab.active { " (active)" } else { "" }
            )
        };
        Ok(Reply {
            text: Some(tabs.iter().map(line).collect::<Vec<_>>().join("\n")),
            data: json!({ "tabs": tabs }),
            ..reply
        })
    }

    fn tab_at(&self, index: usize) -> Outcome<Tab> {
        self.browser.read(|state| {
            let problem = format!(
                "there is no tab with index {index}. Use 0 to {}.",
                state.tabs.len().saturating_sub(1)
            );
            state.tabs.get(index).cloned().ok_or(Failure::new(Code::NotFound, problem))
        })
    }

    async fn show_active_tab(&mut self) -> Outcome {
        self.begin_anew().await?;
        self.finish().await
    }

    /// Opens a blank tab, and makes it the active one.
    pub(super) async fn open_tab(&self) -> Outcome<Tab> {
        let made = self.ask(BROWSER, CreateTargetParams::new("about:blank")).await?;
        let tab = self
            .watch(
                BROWSER,
                self.browser.until(|state| state.tab(field(&made, "targetId")).cloned().map(Ok)),
            )
            .await?;
        self.browser.update(|state| state.active.clone_from(&tab.id));
        Ok(tab)
    }

    async fn close_tab(&self, tab: &Tab) -> Outcome<()> {
        if self.browser.read(|state| state.tabs.len()) == 1 {
            self.open_tab().await?;
        }
        self.ask(BROWSER, CloseTargetParams::new(tab.id.clone())).await?;
        self.watch(
            &tab.session,
            self.browser.until(|state| state.tab(&tab.id).is_none().then_some(Ok(()))),
        )
        .await
    }

    pub(super) async fn resize(&mut self, Resize { width, height }: Resize) -> Outcome {
        let viewport = Viewport { width, height }.check()?;
        self.begin(None).await?;
        let active = self.tab().await?;
        self.browser.update(|state| {
            state.viewport = viewport;
            let others = state.tabs.iter().filter(|tab| tab.id != active.id);
            others.for_each(|tab| self.browser.cdp.post(&tab.session, viewport_override(viewport)));
        });
        self.ask(&active.session, viewport_override(viewport)).await?;
        self.finish().await
    }
}
