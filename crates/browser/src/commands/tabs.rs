//! Tabs and their size.

use chromiumoxide_cdp::cdp::browser_protocol::target::CloseTargetParams;
use cloche_protocol::commands::{Resize, TabAction, Tabs};
use cloche_protocol::outputs::TabList;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure, Viewport};

use super::navigation::{check_address, navigate};
use crate::cdp::BROWSER;
use crate::driver::{Handler, Intent, Step, StepKind, Targets, opening};
use crate::page::Page;
use crate::state::{MAX_TABS, Tab, viewport_override};
use crate::text::quote;
use crate::{Done, Result};

impl Handler for Tabs {
    async fn run(self, step: &mut Step<'_>) -> Result<Done<TabList>> {
        let browser = step.page.browser;
        let Self { action, index, url } = self;
        let done = match action {
            TabAction::List => Done::default(),
            TabAction::New => {
                let url = url.map(|url| check_address(step.binding, &url)).transpose()?;
                if browser.read(|state| state.tabs.open.len()) >= MAX_TABS {
                    let problem =
                        format!("a session has at most {MAX_TABS} tabs. Close one first.");
                    return Err(Failure::new(Code::LimitExceeded, problem));
                }
                url.iter().try_for_each(|url| step.check_address(url))?;
                step.page.open_tab().await?;
                match url {
                    Some(url) => navigate(step, &url).await?,
                    None => Done::default(),
                }
            }
            TabAction::Select => {
                let index =
                    index.ok_or_else(|| Failure::invalid("select needs the index of a tab."))?;
                let tab = tab_at(&step.page, index)?;
                browser.update(|state| {
                    (state.tabs.active, state.downloads.opened_pdf) = (tab.id, None)
                });
                show_active_tab(step).await?
            }
            TabAction::Close => {
                let active = step.page.tab().await?;
                let tab = index.map_or(Ok(active.clone()), |index| tab_at(&step.page, index))?;
                close_tab(&step.page, &tab).await?;
                if tab.id == active.id { show_active_tab(step).await? } else { Done::default() }
            }
        };
        let tabs = browser.read(|state| state.tabs.list());
        let line = |tab: &cloche_protocol::TabInfo| {
            format!(
                "{}: {} {}{}",
                tab.index,
                quote(&tab.url, 120),
                quote(&tab.title, 60),
                if tab.active { " (active)" } else { "" }
            )
        };
        let text = tabs.iter().map(line).collect::<Vec<_>>().join("\n");
        Ok(done.with(text, TabList { tabs }))
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(match self.action {
            TabAction::List => StepKind::Log,
            TabAction::Close => StepKind::Leave,
            TabAction::New | TabAction::Select => StepKind::Plain,
        })
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        Some(match self.action {
            TabAction::New => [RecordedAction::NewTab]
                .into_iter()
                .chain(self.url.as_deref().map(opening))
                .collect(),
            TabAction::Close => {
                vec![RecordedAction::CloseTab { index: self.index.unwrap_or(targets.tab) }]
            }
            TabAction::List | TabAction::Select => Vec::new(),
        })
    }
}

impl Handler for Resize {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let browser = step.page.browser;
        let Self { width, height } = self;
        let viewport = Viewport { width, height }.check()?;
        step.begin(None).await?;
        let active = step.page.tab().await?;
        let metrics = viewport_override(viewport, Some(&step.binding.setup));
        browser.update(|state| {
            state.tabs.viewport = viewport;
            let others = state.tabs.open.iter().filter(|tab| tab.id != active.id);
            others.for_each(|tab| browser.cdp.post(&tab.session, metrics.clone()));
        });
        step.page.ask(&active.session, metrics).await?;
        step.finish().await
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::Resize {
            viewport: Viewport { width: self.width, height: self.height },
        }])
    }
}

fn tab_at(page: &Page<'_>, index: usize) -> Result<Tab> {
    page.browser.read(|state| {
        let problem = format!(
            "there is no tab with index {index}. Use 0 to {}.",
            state.tabs.open.len().saturating_sub(1)
        );
        state.tabs.open.get(index).cloned().ok_or(Failure::new(Code::NotFound, problem))
    })
}

async fn show_active_tab(step: &mut Step<'_>) -> Result<Done> {
    step.begin_anew().await?;
    step.finish().await
}

async fn close_tab(page: &Page<'_>, tab: &Tab) -> Result<()> {
    if page.browser.read(|state| state.tabs.open.len()) == 1 {
        page.open_tab().await?;
    }
    page.ask(BROWSER, CloseTargetParams::new(tab.id.clone())).await?;
    let closed = page.browser.until(|state| state.tabs.get(&tab.id).is_none().then_some(Ok(())));
    page.watch(&tab.session, closed).await
}
