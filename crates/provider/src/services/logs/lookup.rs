//! The data source `aws_cloudwatch_log_group`.

use super::group::{LogGroup, describe};
use crate::services::prelude::*;

/// Looks up a log group.
#[derive(Block, Default)]
pub struct LogGroupLookup {
    /// The group's name.
    #[tf(required)]
    name: String,
    #[tf(flatten, computed, except(name_prefix, skip_destroy, tags_all))]
    group: LogGroup,
    /// When the group was made, in milliseconds since 1970.
    #[tf(computed)]
    creation_time: i64,
    /// The group's tags.
    #[tf(optional, computed)]
    tags: Tags,
    /// The group's name.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for LogGroupLookup {
    const SPEC: Spec = Spec::legacy("aws_cloudwatch_log_group").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let group = describe(&self.name, cx).await?;
        self.group.take_in(&group, cx).await?;
        self.group.kms_key_id.get_or_insert_default();
        self.creation_time = group.creation_time().unwrap_or_default();
        self.tags = self.group.tags_all.clone();
        self.id = self.name.clone();
        Ok(())
    }
}
