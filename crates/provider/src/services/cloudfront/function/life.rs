//! The part of `Versioned` that is the same for both kinds of function.

/// For a type that has `definition()` and `goal()`. It takes what the function runs on, the attribute that holds
/// its code, and the name that CloudFront calls in that code.
macro_rules! staged_life {
    ($runs:expr, $code:expr, $handler:literal) => {
        type Held = Stage;

        const MARKING: Marking = Marking::Tag(&tags::MARKS);

        fn head(held: &Stage) -> Head {
            held.head.clone()
        }

        async fn list(cx: &Context) -> Result<Vec<Head>> {
            let drafts = $runs.all(FunctionStage::Development, cx).await?;
            Ok(drafts.into_iter().map(|stage| stage.head).collect())
        }

        async fn get(id: &str, cx: &Context) -> Result<Version<Self>> {
            let draft = $runs.describe(id, FunctionStage::Development, cx).await?;
            let etag = Some(draft.etag.clone());
            Version::new(Some(draft), etag)
        }

        fn check(config: &View<Self>, report: &Report) {
            let code = config.get($code);
            code::check(&code, $handler, report);
            stages::note_configured(&config.get(Self::NAME), &code);
        }

        async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
            let (name, code) = (plan.config().get(Self::NAME), plan.config().get($code));
            if stages::is_owed_a_publish(&name, &code, cx) {
                plan.unknown(Self::LIVE_STAGE_ETAG);
            }
            Ok(())
        }

        async fn create(&mut self, creation: &mut Creation, cx: &Context) -> Result<Written> {
            creation.make(self, cx).await?;
            self.update(&Self::default(), cx).await
        }

        async fn update(&mut self, _: &Self, cx: &Context) -> Result<Written> {
            let (wanted, goal) = (self.definition(), self.goal());
            self.status = stages::deploy($runs, &self.id, &wanted, goal, cx).await?;
            Ok(Written::Sent)
        }

        async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
            stages::fit($runs, &marked.id, self.definition(), self.publish, cx).await
        }
    };
}

pub(super) use staged_life;
