# Generated from the OpenAPI document by `npm run generate:python`. Do not edit.
from __future__ import annotations

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any, Literal

from . import models
from ._client import AsyncClient, Paging, SyncClient
from ._wire import OMIT, Omit


class Tenax(SyncClient):
    """This machine's memory, or with a URL and a token, a server's. Threads may share one."""

    def save(
        self,
        content: str,
        *,
        namespace: str | Omit = OMIT,
        abstract: str | Omit = OMIT,
        overview: str | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entities: Sequence[str] | Omit = OMIT,
        importance: float | Omit = OMIT,
        confidence: float | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"] | Omit = OMIT,
        metadata: Mapping[str, Any] | Omit = OMIT,
        visibility: Literal["public", "team", "personal", "private", "system"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        at: str | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        supersedes: str | Sequence[str] | Omit = OMIT,
        origin: Literal["saved", "said", "agent", "inferred", "observed", "imported"] | Omit = OMIT,
        agent: str | Omit = OMIT,
        session: str | Omit = OMIT,
        source_turn: str | Omit = OMIT,
    ) -> models.SaveResult:
        """Save one memory. It folds into a restatement, retires what it corrects, or opens a conflict.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            content: One statement that makes sense on its own
            abstract: A summary of about 100 tokens (L0). Default: derived
            overview: A summary of about 500 tokens (L1). Default: derived
            category: preference, entity, decision, event, case, pattern, or a word of your own. Default: inferred
            type: The kind of knowledge. Default: follows from the category
            tags: Words to file it under
            entities: The people, tools, services or files that it names
            importance: From 0 to 1. Default: from the category and the wording
            confidence: How sure it is, from 0 to 1. Default: from hedges, type and origin
            emotion: The feeling that goes with it. Default: from the wording
            metadata: Your own JSON
            visibility: Who in a shared namespace sees it. Default: personal for a preference or a first-person statement, else public
            pinned: Always include it in a session's context
            at: When it became true or happened. Default: now
            files: The files that it is about
            entity: The person, tool or service that it is about
            supersedes: The id or URI of a memory that this one replaces
            origin: How it was learned. Default: saved
            agent: The agent that saves it
            session: The session that it came from. Default: the caller's active one
            source_turn: The id of the turn that it came from
        """
        return self._call("/v1/save", models.SaveResult, locals(), {})

    def save_many(
        self,
        memories: Sequence[models.MemoryInput],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.SaveManyResult:
        """Save up to 1,000 memories, all or none.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/save-many", models.SaveManyResult, locals(), {"memories": {}})

    def get(
        self,
        id: str,
    ) -> models.Memory:
        """Get a memory and its links, by id or URI.

        Args:
            id: The memory's id or tenax:// URI
        """
        return self._call("/v1/get", models.Memory, locals(), {})

    def update(
        self,
        id: str,
        *,
        content: str | Omit = OMIT,
        abstract: str | Omit = OMIT,
        overview: str | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entities: Sequence[str] | Omit = OMIT,
        importance: float | Omit = OMIT,
        confidence: float | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"] | Omit = OMIT,
        metadata: Mapping[str, Any] | Omit = OMIT,
        visibility: Literal["public", "team", "personal", "private", "system"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        at: str | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
    ) -> models.UpdateResult:
        """Change a memory's text or fields. The earlier version is kept as a revision.

        Args:
            id: The memory's id or tenax:// URI
            content: The new text
            abstract: A summary of about 100 tokens (L0)
            overview: A summary of about 500 tokens (L1)
            category: preference, entity, decision, event, case, pattern, or a word of your own
            type: The kind of knowledge
            tags: Words to file it under
            entities: The people, tools, services or files that it names
            importance: From 0 to 1
            confidence: How sure it is, from 0 to 1
            emotion: The feeling that goes with it
            metadata: Your own JSON
            visibility: Who in a shared namespace sees it
            pinned: Always include it in a session's context
            at: When it became true or happened
            files: The files that it is about
        """
        return self._call("/v1/update", models.UpdateResult, locals(), {})

    def list(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        session: str | Omit = OMIT,
        sort: Literal["newest", "oldest", "importance", "confidence"] | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListResult:
        """List memories, with filters and paging.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            session: Only memories that came from this session, or were repeated in it
            sort: The order. Default: "newest"
            limit: How many memories. Default: 20
            offset: How many to skip. Default: 0
        """
        return self._call("/v1/list", models.ListResult, locals(), {})

    def iter_memories(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        session: str | Omit = OMIT,
        sort: Literal["newest", "oldest", "importance", "confidence"] | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.RestoreResult]:
        """All the memories of `list`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            session: Only memories that came from this session, or were repeated in it
            sort: The order. Default: "newest"
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list, Paging("memories", "offset", "next_offset"), locals())

    def forget(
        self,
        id: str,
    ) -> models.ForgetResult:
        """Archive a memory. It stops being recalled, and can be restored.

        Args:
            id: The memory's id or tenax:// URI
        """
        return self._call("/v1/forget", models.ForgetResult, locals(), {})

    def restore(
        self,
        id: str,
    ) -> models.RestoreResult:
        """Make an archived or superseded memory current again.

        Args:
            id: The memory's id or tenax:// URI
        """
        return self._call("/v1/restore", models.RestoreResult, locals(), {})

    def supersede(
        self,
        *,
        id: str,
        by: str,
    ) -> models.RestoreResult:
        """Retire an outdated memory in favour of a newer one.

        Args:
            id: The id or URI of the outdated memory
            by: The id or URI of the memory that replaces it
        """
        return self._call("/v1/supersede", models.RestoreResult, locals(), {})

    def pin(
        self,
        id: str,
        *,
        pinned: bool | Omit = OMIT,
    ) -> models.RestoreResult:
        """Pin a memory, so that every session's context has it, or unpin it.

        Args:
            id: The memory's id or tenax:// URI
            pinned: False unpins. Default: true
        """
        return self._call("/v1/pin", models.RestoreResult, locals(), {})

    def add(
        self,
        *,
        namespace: str,
        session: str | Omit = OMIT,
        messages: Sequence[models.MessageInput],
    ) -> models.AddResult:
        """Store a conversation's new messages, and the memories drawn from them. Returns what changed.

        Args:
            namespace: Whose memory it is, such as "user-42"
            session: The conversation that the messages belong to. Default: "conversation"
            messages: The whole conversation, its latest part, or only what is new
        """
        return self._call("/v1/add", models.AddResult, locals(), {"messages": {"content": {}, "parts": {}}})

    def ingest(
        self,
        *,
        namespace: str | Omit = OMIT,
        session: str,
        turns: Sequence[models.TurnInput],
    ) -> models.IngestResult:
        """Store a conversation's turns. A repeated session and ref is ignored.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The conversation that the turns belong to
        """
        return self._call("/v1/ingest", models.IngestResult, locals(), {"turns": {}})

    def extract(
        self,
        messages: Sequence[models.ExtractMessageInput],
    ) -> models.ExtractResult:
        """Pick the decisions, preferences and fixes out of messages. Stores nothing."""
        return self._call("/v1/extract", models.ExtractResult, locals(), {"messages": {}})

    def get_many(
        self,
        ids: Sequence[str],
    ) -> models.GetManyResult:
        """Get up to 1,000 memories by id, without counting that as use. Unknown ids are left out."""
        return self._call("/v1/get-many", models.GetManyResult, locals(), {})

    def search(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        only: Literal["memories", "turns"] | Omit = OMIT,
        deep: bool | Omit = OMIT,
        propagate: bool | Omit = OMIT,
        propagate_depth: int | Omit = OMIT,
        propagate_decay: float | Omit = OMIT,
        recipe: Literal["default", "rank_fusion", "graph_blend", "vex", "balanced", "relevance_focused", "recency_focused", "diversity_focused", "entity_focused", "importance_focused"] | Omit = OMIT,
        type_priorities: Mapping[str, float] | Omit = OMIT,
        namespace_priorities: Mapping[str, float] | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
        check_files: bool | Omit = OMIT,
        explain: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
        quote: bool | Omit = OMIT,
    ) -> models.SearchResult:
        """Rank memories and turns against a query.

        Args:
            query: A question, a prompt or keywords, in plain words
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            only: Only memories, or only conversation turns
            deep: Rerank with a cross-encoder, which takes up to a second and a 91 MB download
            propagate: Follow the graph further than the usual one hop
            propagate_depth: How many hops. Default: 1, or 2 with propagate
            propagate_decay: The share of a score that each hop passes on. Default: 0.5
            recipe: Another way to score
            type_priorities: Multiplies the scores of a type or category
            namespace_priorities: Multiplies the scores of a namespace
            files: The files in play. Memories about them go a little ahead
            check_files: Say when a memory's files have changed, which may start git. Default: true
            explain: Break each score into its parts
            limit: How many hits. Default: 10
            quote: Give a turn's best passage as `shown`, and leave out turns that recall would not quote
        """
        return self._call("/v1/search", models.SearchResult, locals(), {})

    def recall(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        only: Literal["memories", "turns"] | Omit = OMIT,
        deep: bool | Omit = OMIT,
        propagate: bool | Omit = OMIT,
        propagate_depth: int | Omit = OMIT,
        propagate_decay: float | Omit = OMIT,
        recipe: Literal["default", "rank_fusion", "graph_blend", "vex", "balanced", "relevance_focused", "recency_focused", "diversity_focused", "entity_focused", "importance_focused"] | Omit = OMIT,
        type_priorities: Mapping[str, float] | Omit = OMIT,
        namespace_priorities: Mapping[str, float] | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
        check_files: bool | Omit = OMIT,
        explain: bool | Omit = OMIT,
        budget: int | Omit = OMIT,
        exclude: Sequence[str] | Omit = OMIT,
        known: str | Omit = OMIT,
        exclude_session: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.RecallResult:
        """Give what is relevant to a prompt within a token budget, or nothing.

        Args:
            query: A question, a prompt or keywords, in plain words
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            only: Only memories, or only conversation turns
            deep: Rerank with a cross-encoder, which takes up to a second and a 91 MB download
            propagate: Follow the graph further than the usual one hop
            propagate_depth: How many hops. Default: 1, or 2 with propagate
            propagate_decay: The share of a score that each hop passes on. Default: 0.5
            recipe: Another way to score
            type_priorities: Multiplies the scores of a type or category
            namespace_priorities: Multiplies the scores of a namespace
            files: The files in play. Memories about them go a little ahead
            check_files: Say when a memory's files have changed, which may start git. Default: true
            explain: Break each score into its parts
            budget: The most tokens to return. Default: 2000
            exclude: The ids of memories to leave out
            known: Text such as an instruction file. Memories that it repeats are left out
            exclude_session: Leave out what came from this session
            limit: The most hits. Default: 8 memories, and as many passages as fit
        """
        return self._call("/v1/recall", models.RecallResult, locals(), {})

    def recall_files(
        self,
        files: Sequence[str],
        *,
        namespace: str | Omit = OMIT,
        budget: int | Omit = OMIT,
        exclude: Sequence[str] | Omit = OMIT,
        known: str | Omit = OMIT,
        exclude_session: str | Omit = OMIT,
    ) -> models.RecallFilesResult:
        """Give the memories that have one of these files in `files`, or name it.

        Args:
            files: Paths from the project's root
            namespace: A project's name, or "global". Default: the current project, else "global"
            budget: The most tokens to return. Default: 2000
            exclude: The ids of memories to leave out
            known: Text such as an instruction file. Memories that it repeats are left out
            exclude_session: Leave out what came from this session
        """
        return self._call("/v1/recall-files", models.RecallFilesResult, locals(), {})

    def read_turn(
        self,
        id: str,
        *,
        reach: int | Omit = OMIT,
    ) -> models.ReadTurnResult:
        """Give a turn with those around it, without what was since corrected or forgotten.

        Args:
            id: The id of a turn, or of a session with a written handoff
            reach: How many turns on each side. Default: 2
        """
        return self._call("/v1/read-turn", models.ReadTurnResult, locals(), {})

    def timeline(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        anchor: str | Omit = OMIT,
        before: int | Omit = OMIT,
        after: int | Omit = OMIT,
        by: Literal["time", "hotness"] | Omit = OMIT,
        entity: str | Omit = OMIT,
        from_: str | Omit = OMIT,
        to: str | Omit = OMIT,
        during: str | Omit = OMIT,
        limit: int | Omit = OMIT,
        now: str | Omit = OMIT,
    ) -> models.TimelineResult:
        """List memories in order of time: around an anchor, for an entity, or in a date range.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            anchor: The id or URI of the memory to look around
            before: How many memories before the anchor. Default: 3
            after: How many memories after the anchor. Default: 3
            by: Pick the anchor's neighbours by time or by hotness. Default: "time"
            entity: The person, tool or service whose history to give
            from_: The start of a date range
            to: The end of a date range, included
            during: A period such as "last week" or "since January"
            limit: Without an anchor: keep this many, the latest. Default: 100
            now: The moment that relative dates and ages are measured from
        """
        return self._call("/v1/timeline", models.TimelineResult, locals(), {})

    def context(
        self,
        *,
        namespace: str | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        budget: int | Omit = OMIT,
        session: str | Omit = OMIT,
        agent: str | Omit = OMIT,
        exclude: Sequence[str] | Omit = OMIT,
        known: str | Omit = OMIT,
        rules_only: bool | Omit = OMIT,
        cheatsheet: bool | Omit = OMIT,
    ) -> models.ContextResult:
        """Give the handoff, the standing preferences and the strongest memories, for a session's start.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            budget: The most tokens to return. Default: 2000, or 500 for a cheatsheet
            session: The caller's own session, which it need not be told of
            agent: The agent that reads it, whose session it then counts for
            exclude: The ids of memories to leave out
            known: Text such as an instruction file. Memories that it repeats are left out
            rules_only: Only the standing rules, as for a sub-agent
            cheatsheet: Only the handoff and the five strongest memories
        """
        return self._call("/v1/context", models.ContextResult, locals(), {})

    def list_standing_rules(
        self,
        *,
        namespace: str | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.ListStandingRulesResult:
        """List the standing rules, how often each had to be said, and whether it fits in the start block.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return self._call("/v1/list-standing-rules", models.ListStandingRulesResult, locals(), {})

    def prioritise(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        weights: Mapping[str, float] | Omit = OMIT,
        budget: int | Omit = OMIT,
        min_score: float | Omit = OMIT,
        max_overlap: float | Omit = OMIT,
        lambda_: float | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.PrioritiseResult:
        """Fill a token budget with whole memories, scored by your own weights.

        Args:
            query: A question, a prompt or keywords, in plain words
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            weights: What each factor counts for; one that is left out, nothing. Default: the usual ranking
            budget: The most tokens of content. Default: 2000
            min_score: The lowest score
            max_overlap: Leave out what shares more of its terms with an earlier pick. Default: 1
            lambda_: How much the score counts against unlikeness to earlier picks. Default: 1
            limit: How many candidates to consider. Default: 100
        """
        return self._call("/v1/prioritise", models.PrioritiseResult, locals(), {})

    def browse(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        query: str | Omit = OMIT,
        sort: Literal["newest", "oldest", "importance", "confidence"] | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.BrowseResult:
        """Give a page of memories in brief, filtered, or searched while the words are being typed.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            query: Words to look for, of which the last may be half typed. An id or URI finds that memory in any status
            sort: The order. Default: the best match first, or else the newest
            limit: How many memories. Default: 50
            offset: How many to skip. Default: 0
        """
        return self._call("/v1/browse", models.BrowseResult, locals(), {})

    def list_matching(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        query: str | Omit = OMIT,
        among: Sequence[str] | Omit = OMIT,
    ) -> models.ListMatchingResult:
        """Give the id and state of every memory on all of browse's pages, or refuse if they are over 10,000.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            query: Words to look for, of which the last may be half typed. An id or URI finds that memory in any status
            among: Only these memories, by whole id
        """
        return self._call("/v1/list-matching", models.ListMatchingResult, locals(), {})

    def browse_turns(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.BrowseTurnsResult:
        """Find the turns that match a search, stop words included, and no others.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            query: Words to look for, or a turn's id
            limit: How many turns. Default: 20
        """
        return self._call("/v1/browse-turns", models.BrowseTurnsResult, locals(), {})

    def inspect_memory(
        self,
        id: str,
    ) -> models.InspectMemoryResult:
        """Give a memory with its source, history, links, conflicts and decay. It does not count as a use.

        Args:
            id: The memory's id or tenax:// URI
        """
        return self._call("/v1/inspect-memory", models.InspectMemoryResult, locals(), {})

    def change_many(
        self,
        *,
        ids: Sequence[str],
        action: Literal["pin", "unpin", "archive", "restore", "tag", "untag"],
        tag: str | Omit = OMIT,
    ) -> models.ChangeManyResult:
        """Pin, unpin, archive, restore, tag or untag up to 1,000 memories, and say how to undo that.

        Args:
            ids: The memories' ids
            action: What to do to each
            tag: For tag and untag: the tag
        """
        return self._call("/v1/change-many", models.ChangeManyResult, locals(), {})

    def put_items(
        self,
        items: Sequence[models.ItemInput],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.PutItemsResult:
        """Store or delete up to 1,000 JSON values under keys of your own, all or none. They are never merged.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/put-items", models.PutItemsResult, locals(), {"items": {}})

    def get_item(
        self,
        *,
        namespace: str | Omit = OMIT,
        path: Sequence[str],
        key: str,
    ) -> models.GetItemResult:
        """Get the item under a path and a key, or null.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            path: The labels that it is filed under, such as ["users", "ada"]
            key: Identifies it under its path
        """
        return self._call("/v1/get-item", models.GetItemResult, locals(), {})

    def search_items(
        self,
        *,
        namespace: str | Omit = OMIT,
        prefix: Sequence[str] | Omit = OMIT,
        filter: Mapping[str, Any] | Omit = OMIT,
        query: str | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.SearchItemsResult:
        """List the items under a path that pass a filter, ranked if there is a query.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            prefix: Only under this path. Default: []
            filter: For each field, the value that it must have, or conditions: $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin
            query: Puts the best matches first. Default: the oldest first
            limit: How many items. Default: 10
            offset: How many to skip. Default: 0
        """
        return self._call("/v1/search-items", models.SearchItemsResult, locals(), {})

    def iter_items(
        self,
        *,
        namespace: str | Omit = OMIT,
        prefix: Sequence[str] | Omit = OMIT,
        filter: Mapping[str, Any] | Omit = OMIT,
        query: str | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.Item]:
        """All the items of `search_items`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            prefix: Only under this path. Default: []
            filter: For each field, the value that it must have, or conditions: $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin
            query: Puts the best matches first. Default: the oldest first
            page_size: How many to fetch at a time
        """
        return self._iterate(self.search_items, Paging("items", "offset", None), locals())

    def list_item_paths(
        self,
        *,
        namespace: str | Omit = OMIT,
        prefix: Sequence[str] | Omit = OMIT,
    ) -> models.ListItemPathsResult:
        """List the paths that hold items.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            prefix: Only under this path. Default: []
        """
        return self._call("/v1/list-item-paths", models.ListItemPathsResult, locals(), {})

    def cache_stats(
        self,
    ) -> models.CacheStatsResult:
        """Count the hits, misses and entries of this process's caches: your own, or for an admin everyone's."""
        return self._call("/v1/cache-stats", models.CacheStatsResult, locals(), {})

    def clear_caches(
        self,
    ) -> models.ClearCachesResult:
        """Drop your cached embeddings and results, or as an admin everyone's."""
        return self._call("/v1/clear-caches", models.ClearCachesResult, locals(), {})

    def evict_caches(
        self,
    ) -> models.ClearCachesResult:
        """Drop the cached results that have expired."""
        return self._call("/v1/evict-caches", models.ClearCachesResult, locals(), {})

    def warm_cache(
        self,
        texts: Sequence[str],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.WarmCacheResult:
        """Embed texts ahead of the queries that will need them.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            texts: Queries that are likely to come
        """
        return self._call("/v1/warm-cache", models.WarmCacheResult, locals(), {})

    def fill_vectors(
        self,
        *,
        limit: int | Omit = OMIT,
    ) -> models.FillVectorsResult:
        """Fill in missing vectors now, in the namespaces that you may write to.

        Args:
            limit: The most to fill in. Default: all
        """
        return self._call("/v1/fill-vectors", models.FillVectorsResult, locals(), {})

    def start_session(
        self,
        agent: str,
        *,
        namespace: str | Omit = OMIT,
        intent: str | Omit = OMIT,
        parent: str | Omit = OMIT,
    ) -> models.Session:
        """Start a session.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            agent: The agent that works in the session
            intent: What the session sets out to do
            parent: The id of the session that this one continues
        """
        return self._call("/v1/start-session", models.Session, locals(), {})

    def end_session(
        self,
        id: str,
        *,
        summary: str | Omit = OMIT,
        working_state: str | Omit = OMIT,
        status: Literal["ended", "transferred"] | Omit = OMIT,
        open: bool | Omit = OMIT,
    ) -> models.Session:
        """End a session, with a summary and the working state for the next agent.

        Args:
            id: The session's id
            summary: What was done
            working_state: What is unfinished, and the next step
            status: "transferred" hands the work to another agent. Default: "ended"
            open: Keep it in the start block until it is taken up. Default: if it leaves work
        """
        return self._call("/v1/end-session", models.Session, locals(), {})

    def end_active_session(
        self,
        *,
        namespace: str | Omit = OMIT,
        agent: str | Omit = OMIT,
        auto_summary: bool | Omit = OMIT,
        summary: str | Omit = OMIT,
        working_state: str | Omit = OMIT,
        status: Literal["ended", "transferred"] | Omit = OMIT,
    ) -> models.EndActiveSessionResult:
        """End the latest active session of this worktree, if there is one.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            agent: End only this agent's session
            auto_summary: Without a summary, write one from the intent and what was saved
            summary: What was done
            working_state: What is unfinished, and the next step
            status: "transferred" hands the work to another agent. Default: "ended\"
        """
        return self._call("/v1/end-active-session", models.EndActiveSessionResult, locals(), {})

    def handoff(
        self,
        *,
        namespace: str | Omit = OMIT,
        agent: str,
        summary: str,
        working_state: str | Omit = OMIT,
        intent: str | Omit = OMIT,
        parent: str | Omit = OMIT,
        follows: str | Omit = OMIT,
    ) -> models.Session:
        """Hand the work over: leave a summary and the working state for the next agent.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            agent: The agent that hands the work over
            summary: What was done
            working_state: What is unfinished, and the next step
            intent: What the session sets out to do
            parent: The id of the session that this one continues
            follows: Like parent, for a handoff that the agent only read. That one stays open
        """
        return self._call("/v1/handoff", models.Session, locals(), {})

    def clear_handoff(
        self,
        id: str,
    ) -> models.Session:
        """Take a handoff out of the start block. Search still finds it.

        Args:
            id: The id of the session that left it
        """
        return self._call("/v1/clear-handoff", models.Session, locals(), {})

    def resume_session(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.ResumeSessionResult:
        """Give the handoff to continue from, this branch's and worktree's first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/resume-session", models.ResumeSessionResult, locals(), {})

    def list_sessions(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        status: Literal["active", "ended", "transferred"] | Omit = OMIT,
        open: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListSessionsResult:
        """List sessions, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: List the sessions of every project that is not sealed
            status: Only sessions with this status
            open: Only those whose handoff nobody has taken up or cleared
            limit: How many sessions. Default: 5
            offset: How many to skip
        """
        return self._call("/v1/list-sessions", models.ListSessionsResult, locals(), {})

    def iter_sessions(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        status: Literal["active", "ended", "transferred"] | Omit = OMIT,
        open: bool | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.Session]:
        """All the sessions of `list_sessions`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: List the sessions of every project that is not sealed
            status: Only sessions with this status
            open: Only those whose handoff nobody has taken up or cleared
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_sessions, Paging("sessions", "offset", None), locals())

    def session_chain(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.SessionChainResult:
        """Give a session, with those that it continues and those that picked it up.

        Args:
            namespace: Where to look first
            session: The session's id
        """
        return self._call("/v1/session-chain", models.SessionChainResult, locals(), {})

    def compliance(
        self,
        *,
        namespace: str | Omit = OMIT,
        days: int | Omit = OMIT,
        idle_hours: int | Omit = OMIT,
    ) -> models.ComplianceResult:
        """Measure how agents use their memory: sessions ended, saves, context loads and handoffs picked up.

        Args:
            namespace: Only this project. Default: the current one, and all that are not sealed
            days: Count the sessions that started in so many days. Default: 30
            idle_hours: An active session is orphaned after so many hours without a sign of life. Default: 12
        """
        return self._call("/v1/compliance", models.ComplianceResult, locals(), {})

    def current_project(
        self,
    ) -> models.CurrentProjectResult:
        """Name the project that the caller works in, without creating it."""
        return self._call("/v1/current-project", models.CurrentProjectResult, locals(), {})

    def rename_project(
        self,
        name: str,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Project:
        """Rename a project. Ids stay; URIs take the new name.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            name: The new name
        """
        return self._call("/v1/rename-project", models.Project, locals(), {})

    def list_projects(
        self,
    ) -> models.ListProjectsResult:
        """List the projects."""
        return self._call("/v1/list-projects", models.ListProjectsResult, locals(), {})

    def show_project(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Project:
        """Show one project.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/show-project", models.Project, locals(), {})

    def history(
        self,
        id: str,
    ) -> models.HistoryResult:
        """Give a memory's changes, and the chain of what it replaced and what replaced it.

        Args:
            id: The memory's id or tenax:// URI
        """
        return self._call("/v1/history", models.HistoryResult, locals(), {})

    def list_changes(
        self,
        *,
        namespace: str | Omit = OMIT,
        since: str | Omit = OMIT,
        after: int | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListChangesResult:
        """List a namespace's changes: the latest, or those since a date.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            since: Only changes from this time on
            after: Only changes past this number
            limit: How many. Without since or after, the latest. Default: 50
        """
        return self._call("/v1/list-changes", models.ListChangesResult, locals(), {})

    def iter_changes(
        self,
        *,
        namespace: str | Omit = OMIT,
        since: str | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.ListChangesChange]:
        """All the changes of `list_changes`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            since: Only changes from this time on
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_changes, Paging("changes", "after", "next"), locals())

    def undo(
        self,
        *,
        namespace: str | Omit = OMIT,
        id: str | Omit = OMIT,
        change: int | Omit = OMIT,
        batch: int | Omit = OMIT,
    ) -> models.UndoResult:
        """Take back the latest write, the latest change to one memory, or one numbered change.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            id: Take back the latest change to this memory
            change: Take back the change with this number
            batch: Take back the whole write whose changes have this batch
        """
        return self._call("/v1/undo", models.UndoResult, locals(), {})

    def list_conflicts(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        status: Literal["open", "resolved", "lapsed", "all"] | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListConflictsResult:
        """List the pairs of memories that may contradict each other.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            status: Which conflicts. Default: "open"
            limit: How many, the latest first. Default: 20
        """
        return self._call("/v1/list-conflicts", models.ListConflictsResult, locals(), {})

    def resolve_conflict(
        self,
        *,
        id: str,
        strategy: Literal["keep_newer", "keep_older", "keep_both", "merge", "manual"],
        content: str | Omit = OMIT,
    ) -> models.Conflict:
        """Settle a conflict.

        Args:
            id: The conflict's id
            strategy: keep_newer and keep_older retire the other; keep_both says that both hold; merge replaces both with one; manual replaces both with your content, or without it only closes the conflict
            content: For merge and manual: the text that replaces both
        """
        return self._call("/v1/resolve-conflict", models.Conflict, locals(), {})

    def conflict_stats(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.ConflictStatsResult:
        """Count conflicts by status and resolution.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return self._call("/v1/conflict-stats", models.ConflictStatsResult, locals(), {})

    def explain_prompt(
        self,
        prompt: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        host: Literal["claude-code", "codex", "gemini", "opencode", "kilo", "qwen", "copilot", "pi", "openclaw", "cursor"] | Omit = OMIT,
        budget: int | Omit = OMIT,
        after_start: bool | Omit = OMIT,
    ) -> models.ExplainPromptResult:
        """Show what the prompt hook would give, what it would leave out, and why. Logs and counts nothing.

        Args:
            prompt: What the user would type to an agent
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Take the project whose memories fit the prompt best
            host: The agent, whose instruction files and limits count. Default: "claude-code"
            budget: The most tokens to give. Default: the hook's
            after_start: Start the session first. What it is given then is not given again
        """
        return self._call("/v1/explain-prompt", models.ExplainPromptResult, locals(), {})

    def list_for_review(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListForReviewResult:
        """List the automatic supersessions and the flagged memories that nobody has looked at.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            limit: How many of each kind, the latest first. Default: 20
        """
        return self._call("/v1/list-for-review", models.ListForReviewResult, locals(), {})

    def check_stale(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        before: str | Omit = OMIT,
    ) -> models.CheckStaleResult:
        """Compare up to 200 memories with the files that they name, the latest first, and list the stale ones.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            before: Go on from here: the last answer's next
        """
        return self._call("/v1/check-stale", models.CheckStaleResult, locals(), {})

    def settle_review(
        self,
        *,
        ids: Sequence[str],
        verdict: Literal["accept", "keep_both", "keep_retired", "confirm", "archive"],
        content: str | Omit = OMIT,
    ) -> models.SettleReviewResult:
        """Accept or take back a supersession, or confirm, correct or archive a flagged or stale memory.

        Args:
            ids: The memories
            verdict: For a superseded memory: accept leaves it so, keep_both restores it, and keep_retired also retires its replacement. For a current one: confirm clears its flags and stale marks, and archive forgets it
            content: With confirm and one memory: its corrected text
        """
        return self._call("/v1/settle-review", models.SettleReviewResult, locals(), {})

    def forget_many(
        self,
        *,
        namespace: str | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
    ) -> models.ForgetManyResult:
        """Archive a namespace's memories that pass a filter. One undo takes it back.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            dry_run: Say what would happen, and change nothing
        """
        return self._call("/v1/forget-many", models.ForgetManyResult, locals(), {})

    def purge(
        self,
        *,
        id: str | Omit = OMIT,
        ids: Sequence[str] | Omit = OMIT,
        session: str | Omit = OMIT,
        archived: bool | Omit = OMIT,
        everything: bool | Omit = OMIT,
        namespace: str | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
    ) -> models.PurgeResult:
        """Erase a memory, a session, the archive or a namespace for good, with every copy of its text.

        Args:
            id: Purge this memory, by id or URI
            ids: Purge these memories together
            session: Purge this session, with its turns and memories
            archived: Purge the namespace's archived memories
            everything: Purge the whole namespace, which must be named
            namespace: A project's name, or "global". Default: the current project, else "global"
            dry_run: Say what would happen, and change nothing
        """
        return self._call("/v1/purge", models.PurgeResult, locals(), {})

    def find_purged(
        self,
        texts: Sequence[str],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.FindPurgedResult:
        """Say which of these texts were purged, for a program that saves by itself. It is for writers only.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/find-purged", models.FindPurgedResult, locals(), {})

    def relate(
        self,
        *,
        namespace: str | Omit = OMIT,
        source: str,
        target: str,
        type: Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes"] | Omit = OMIT,
        reason: str | Omit = OMIT,
    ) -> models.Link:
        """Link two memories or entities.

        Args:
            namespace: Where a link between two entities is kept
            source: One end: a memory's id or URI, or entity:NAME
            target: The other: a memory's id or URI, or entity:NAME
            type: How the source relates to the target. Default: "related_to"
            reason: Why they are related
        """
        return self._call("/v1/relate", models.Link, locals(), {})

    def unrelate(
        self,
        id: str,
    ) -> models.Link:
        """Remove a link.

        Args:
            id: The link's id
        """
        return self._call("/v1/unrelate", models.Link, locals(), {})

    def list_entities(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        type: Literal["person", "tool", "service", "file", "symbol", "name"] | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListEntitiesResult:
        """List the entities that memories are about, the most mentioned first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            type: Only entities of this type
            limit: How many entities. Default: 50
        """
        return self._call("/v1/list-entities", models.ListEntitiesResult, locals(), {})

    def find_entities(
        self,
        prefix: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.FindEntitiesResult:
        """Find entities by the start of their names.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            prefix: How the name starts, in any letter case
            limit: How many names. Default: 10
        """
        return self._call("/v1/find-entities", models.FindEntitiesResult, locals(), {})

    def add_alias(
        self,
        *,
        namespace: str | Omit = OMIT,
        entity: str,
        alias: str,
    ) -> models.AddAliasResult:
        """Give an entity another name, and file its memories under one.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            entity: The entity's own name
            alias: Another name for it
        """
        return self._call("/v1/add-alias", models.AddAliasResult, locals(), {})

    def traverse(
        self,
        id: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        depth: int | Omit = OMIT,
        types: Sequence[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes", "mentions"]] | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.Graph:
        """Give the graph around a memory or an entity.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            id: Where to start: a memory's id or URI, or entity:NAME
            depth: How many edges to follow. Default: 2
            types: Follow only these types of edge
            limit: The most nodes. Default: 100
        """
        return self._call("/v1/traverse", models.Graph, locals(), {})

    def list_neighbours(
        self,
        id: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListNeighboursResult:
        """Give what is one edge away from a memory or an entity, and how many there are.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            id: Whose neighbours: a memory's id or URI, or entity:NAME
            limit: The most neighbours. Default: 50
        """
        return self._call("/v1/list-neighbours", models.ListNeighboursResult, locals(), {})

    def shortest_path(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        source: str,
        target: str,
        depth: int | Omit = OMIT,
        limit: int | Omit = OMIT,
        types: Sequence[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes", "mentions"]] | Omit = OMIT,
    ) -> models.Graph:
        """Give the shortest path between two memories or entities.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            source: One end: a memory's id or URI, or entity:NAME
            target: The other: a memory's id or URI, or entity:NAME
            depth: How many edges to follow. Default: 10
            limit: How many nodes to visit before giving up. Default: 20000
            types: Follow only these types of edge
        """
        return self._call("/v1/shortest-path", models.Graph, locals(), {})

    def subgraph(
        self,
        entity: str,
        *,
        namespace: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.Graph:
        """Give an entity's memories, and what those mention or are linked to.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            entity: The entity's name
            limit: The most nodes. Default: 100
        """
        return self._call("/v1/subgraph", models.Graph, locals(), {})

    def recent_graph(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.Graph:
        """Give the entities that the latest memories mention most, and the memories that join them.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            limit: The most nodes. Default: 30
        """
        return self._call("/v1/recent-graph", models.Graph, locals(), {})

    def page_rank(
        self,
        *,
        namespace: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.PageRankResult:
        """Rank memories and entities by how central they are.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            limit: The most nodes. Default: 20
        """
        return self._call("/v1/page-rank", models.PageRankResult, locals(), {})

    def give_feedback(
        self,
        *,
        id: str,
        kind: Literal["used", "ignored", "corrected"],
        session: str | Omit = OMIT,
    ) -> models.GiveFeedbackResult:
        """Say that a memory was used, ignored or corrected, which adjusts its importance once.

        Args:
            id: The memory's id or tenax:// URI
            kind: It helped, it was beside the point, or it was wrong
            session: The session that it is about. Default: the latest recall that gave the memory
        """
        return self._call("/v1/give-feedback", models.GiveFeedbackResult, locals(), {})

    def feedback_stats(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.FeedbackStatsResult:
        """Count feedback, and name the most and least useful memories.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return self._call("/v1/feedback-stats", models.FeedbackStatsResult, locals(), {})

    def learn(
        self,
        *,
        namespace: str | Omit = OMIT,
        reset: bool | Omit = OMIT,
    ) -> models.LearnResult:
        """Fit the namespace's own weights from its feedback, and adopt them if they beat the defaults.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            reset: Go back to the default weights
        """
        return self._call("/v1/learn", models.LearnResult, locals(), {})

    def export_queries(
        self,
        *,
        namespace: str | Omit = OMIT,
        before: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ExportQueriesResult:
        """Give the logged queries, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            before: Only queries before the one with this id, for the next page
            limit: How many, the latest first. Default: 1000
        """
        return self._call("/v1/export-queries", models.ExportQueriesResult, locals(), {})

    def delete_queries(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.DeleteQueriesResult:
        """Delete the namespace's query log.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/delete-queries", models.DeleteQueriesResult, locals(), {})

    def learning_status(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.LearningStatusResult:
        """Say whether queries are logged, and give the weights that the namespace has adopted.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/learning-status", models.LearningStatusResult, locals(), {})

    def backfill(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.BackfillResult:
        """Work out entities, confidence, importance and emotion again, where nobody stated them.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/backfill", models.BackfillResult, locals(), {})

    def consolidate(
        self,
        *,
        namespace: str | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
        check_only: bool | Omit = OMIT,
        force: bool | Omit = OMIT,
        min_similarity: float | Omit = OMIT,
        max_batch: int | Omit = OMIT,
    ) -> models.ConsolidateResult:
        """Merge duplicates and sum up clusters, when that is due.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            dry_run: Say what would be done, and change nothing
            check_only: Only say whether it is due
            force: Run even when it is not due
            min_similarity: How alike two memories must be to share a cluster
            max_batch: The most summaries to write in one run
        """
        return self._call("/v1/consolidate", models.ConsolidateResult, locals(), {})

    def upkeep(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.UpkeepResult:
        """Run all maintenance. Safe to repeat and to interrupt.

        Args:
            namespace: Only this namespace. Default: all of them
        """
        return self._call("/v1/upkeep", models.UpkeepResult, locals(), {})

    def status(
        self,
    ) -> models.StatusResult:
        """Count what is stored."""
        return self._call("/v1/status", models.StatusResult, locals(), {})

    def auto_link(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.AutoLinkResult:
        """Link the memories that were edited, or saved without the model, to their neighbours.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/auto-link", models.AutoLinkResult, locals(), {})

    def merge_duplicates(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.MergeDuplicatesResult:
        """Consolidate now, but only merge duplicates and write no summary.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/merge-duplicates", models.MergeDuplicatesResult, locals(), {})

    def overview(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        days: int | Omit = OMIT,
        time_zone: str | Omit = OMIT,
    ) -> models.OverviewResult:
        """Count the memories by category, emotion, confidence, term and day, and say what happened lately.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            days: How far back the growth goes. Default: to the first memory
            time_zone: Whose days to count by, such as Europe/Oslo. Default, or if unknown: UTC
        """
        return self._call("/v1/overview", models.OverviewResult, locals(), {})

    def machine_health(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.MachineHealthResult:
        """Say whether the hooks, the model and sync work, and what the LLM has cost, to this machine's own user only.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/machine-health", models.MachineHealthResult, locals(), {})

    def census(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.CensusResult:
        """Count the active memories by type and category, and their entities by type.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return self._call("/v1/census", models.CensusResult, locals(), {})

    def record_conversation(
        self,
        *,
        namespace: str | Omit = OMIT,
        host: Literal["claude-code", "codex", "gemini", "opencode", "kilo", "qwen", "copilot", "pi", "openclaw", "cursor"],
        key: str,
        is_over: bool,
        ending: Literal["host", "silence"] | Omit = OMIT,
        loaded: models.LoadedInput | Omit = OMIT,
        sealed: bool | Omit = OMIT,
        started_at: str | Omit = OMIT,
        seen_at: str | Omit = OMIT,
        branch: str | Omit = OMIT,
        handoff: models.HandoffInput | Omit = OMIT,
        commands: Sequence[str] | Omit = OMIT,
        lacked_model: bool | Omit = OMIT,
        turns: Sequence[models.RecordConversationTurnInput],
        finds: Sequence[models.FindInput],
    ) -> models.RecordConversationResult:
        """Store what capture has read of a conversation: its session, turns and memories. Safe to repeat.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            key: The host's id for the conversation
            ending: What ended it, where its hooks saw that
            loaded: When a hook last gave it the context, and whose handoff that had
            sealed: A rule seals the folder that the agent worked in
            branch: Of a past session. One that is under way is on the caller's
            lacked_model: Some text was classified without the embedding model
        """
        return self._call("/v1/record-conversation", models.RecordConversationResult, locals(), {"loaded": {}, "handoff": {}, "turns": {}, "finds": {}})

    def list_transcripts(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListTranscriptsResult:
        """List the stored conversations, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Of every project that is not sealed
            limit: How many, the latest first. Default: 20
            offset: How many to skip
        """
        return self._call("/v1/list-transcripts", models.ListTranscriptsResult, locals(), {})

    def iter_transcripts(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.Transcript]:
        """All the transcripts of `list_transcripts`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Of every project that is not sealed
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_transcripts, Paging("transcripts", "offset", None), locals())

    def read_transcript(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
        offset: int | Omit = OMIT,
        around: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ReadTranscriptResult:
        """Give a stored conversation's turns, in order.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The session's id
            offset: The position to start at. Default: 0
            around: A turn's id. If the transcript has it, the page starts just before it
            limit: How many turns. Default: 100
        """
        return self._call("/v1/read-transcript", models.ReadTranscriptResult, locals(), {})

    def iter_transcript(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.ReadTranscriptTurn]:
        """All the turns of `read_transcript`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The session's id
            page_size: How many to fetch at a time
        """
        return self._iterate(self.read_transcript, Paging("turns", "offset", "next_offset"), locals())

    def profile(
        self,
        *,
        all_projects: bool | Omit = OMIT,
    ) -> models.ProfileResult:
        """Give the user's preferences, patterns and workflows, with their evidence and history.

        Args:
            all_projects: Also the preferences of other projects that are not sealed
        """
        return self._call("/v1/profile", models.ProfileResult, locals(), {})

    def remove_from_profile(
        self,
        id: str,
    ) -> models.RemoveFromProfileResult:
        """Take a preference, pattern or workflow out of the profile. The sessions that it came from stay.

        Args:
            id: The id of a preference, pattern or workflow
        """
        return self._call("/v1/remove-from-profile", models.RemoveFromProfileResult, locals(), {})

    def list_turns(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        speaker: str | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListTurnsResult:
        """List the turns of all conversations, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            speaker: Only this speaker's
            limit: How many turns. Default: 20
            offset: How many to skip. Default: 0
        """
        return self._call("/v1/list-turns", models.ListTurnsResult, locals(), {})

    def iter_turns(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        speaker: str | Omit = OMIT,
        page_size: int = 100,
    ) -> Iterator[models.ListTurnsTurn]:
        """All the turns of `list_turns`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            speaker: Only this speaker's
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_turns, Paging("turns", "offset", None), locals())

    def delete_turns(
        self,
        ids: Sequence[str],
    ) -> models.DeleteTurnsResult:
        """Delete turns of the caller's own, for good. The memories that came from them stay."""
        return self._call("/v1/delete-turns", models.DeleteTurnsResult, locals(), {})

    def hook_activity(
        self,
        since: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.HookActivityResult:
        """Count what the hooks gave since a time, and trace the latest injections, for this machine's own user only.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Whichever project it was in
            limit: How many, the latest first. Default: 1
            since: When the totals start. They go back seven days at most
        """
        return self._call("/v1/hook-activity", models.HookActivityResult, locals(), {})

    def wrong(
        self,
        id: str,
        *,
        correction: str | Omit = OMIT,
    ) -> models.WrongResult:
        """Mark a memory as wrong: replace it with a correction, or archive it.

        Args:
            id: The memory's id or tenax:// URI
            correction: What is true instead. Without it the memory is archived
        """
        return self._call("/v1/wrong", models.WrongResult, locals(), {})

    def suggest_shares(
        self,
        *,
        namespace: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.SuggestSharesResult:
        """List the memories most worth sharing in the repository. Leaves out preferences and personal ones.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            limit: How many to offer. Default: 20
        """
        return self._call("/v1/suggest-shares", models.SuggestSharesResult, locals(), {})

    def create_namespace(
        self,
        name: str,
        *,
        description: str | Omit = OMIT,
    ) -> models.Namespace:
        """Create a namespace, which the caller then owns.

        Args:
            name: Its name
            description: What it is for
        """
        return self._call("/v1/create-namespace", models.Namespace, locals(), {})

    def list_namespaces(
        self,
    ) -> models.ListNamespacesResult:
        """List the namespaces that the caller may read."""
        return self._call("/v1/list-namespaces", models.ListNamespacesResult, locals(), {})

    def show_namespace(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Namespace:
        """Show a namespace, with its owner and grants.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/show-namespace", models.Namespace, locals(), {})

    def grant(
        self,
        *,
        namespace: str,
        principal: str,
        permission: Literal["read", "write"] | Omit = OMIT,
    ) -> models.Permissions:
        """Let someone read a namespace, or write to it.

        Args:
            namespace: Its name or id
            principal: The person or agent
            permission: Writing includes reading. Default: "read\"
        """
        return self._call("/v1/grant", models.Permissions, locals(), {})

    def revoke(
        self,
        *,
        namespace: str,
        principal: str,
        permission: Literal["read", "write"] | Omit = OMIT,
    ) -> models.Permissions:
        """Take a grant back. Without reading there is no writing.

        Args:
            namespace: Its name or id
            principal: The person or agent
            permission: Writing includes reading. Default: "read\"
        """
        return self._call("/v1/revoke", models.Permissions, locals(), {})

    def join_namespace(
        self,
        namespace: str,
    ) -> models.JoinNamespaceResult:
        """Make a shared namespace the one that its name means, and move the caller's memories of that name there.

        Args:
            namespace: Its name or id
        """
        return self._call("/v1/join-namespace", models.JoinNamespaceResult, locals(), {})

    def list_permissions(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Permissions:
        """Say who may read a namespace, and who may write.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return self._call("/v1/list-permissions", models.Permissions, locals(), {})

    def publish(
        self,
        *,
        ids: Sequence[str] | Omit = OMIT,
        session: str | Omit = OMIT,
        all: bool | Omit = OMIT,
        local: bool | Omit = OMIT,
        namespace: str | Omit = OMIT,
        keep_private: bool | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
    ) -> models.PublishResult:
        """Let a namespace's readers see memories that were the caller's alone.

        Args:
            ids: The ids or URIs of memories
            session: What was captured in this session, except what is about you
            all: All that was captured in the namespace, except what is about you
            local: What a team's project holds only on this machine, except what is about you
            namespace: A project's name, or "global". Default: the current project, else "global"
            keep_private: Keep them yours instead, so that only their ids can publish them
            dry_run: Only list what would be published
        """
        return self._call("/v1/publish", models.PublishResult, locals(), {})

    def list_unpublished(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListUnpublishedResult:
        """List what was captured for the caller in shared namespaces, and is neither published nor kept back yet.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            limit: How many memories. Default: 50
        """
        return self._call("/v1/list-unpublished", models.ListUnpublishedResult, locals(), {})

    def share_transcript(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
        shared: bool | Omit = OMIT,
    ) -> models.ShareTranscriptResult:
        """Let a namespace's readers see one of the caller's conversations, as far as it has come.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The session's id
            shared: False makes it private again. Default: true
        """
        return self._call("/v1/share-transcript", models.ShareTranscriptResult, locals(), {})

    def delete_namespace(
        self,
        namespace: str,
        *,
        force: bool | Omit = OMIT,
        include_retired: bool | Omit = OMIT,
    ) -> models.Namespace:
        """Delete a namespace with all that it holds, for good.

        Args:
            namespace: Its name or id
            force: Even if it holds memories or turns
            include_retired: Even if it holds archived or superseded memories, but no others
        """
        return self._call("/v1/delete-namespace", models.Namespace, locals(), {})

    def create_token(
        self,
        *,
        user: str | Omit = OMIT,
        agent: str | Omit = OMIT,
        role: Literal["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"] | Omit = OMIT,
        read_only: bool | Omit = OMIT,
        admin: bool | Omit = OMIT,
        namespaces: Sequence[str] | Omit = OMIT,
        expires: str | Omit = OMIT,
    ) -> models.CreateTokenResult:
        """Make a token. Only its hash is stored.

        Args:
            user: The person that it acts as; "local" is this machine's user. Default: the agent
            agent: The agent that all its writes are credited to
            role: Limits it to what this role may do
            read_only: It may not write
            admin: It may make tokens, and manage every project
            namespaces: The only namespaces that it reaches
            expires: A time, or a span such as "12h" or "30d". Default: never
        """
        return self._call("/v1/create-token", models.CreateTokenResult, locals(), {})

    def list_tokens(
        self,
    ) -> models.ListTokensResult:
        """List the caller's tokens, or for an admin everyone's."""
        return self._call("/v1/list-tokens", models.ListTokensResult, locals(), {})

    def revoke_token(
        self,
        id: str,
    ) -> models.RevokeTokenResult:
        """Revoke a token, at once and on every server.

        Args:
            id: The token's id
        """
        return self._call("/v1/revoke-token", models.RevokeTokenResult, locals(), {})

    def who_am_i(
        self,
    ) -> models.WhoAmIResult:
        """Say who the caller is, and what limits them."""
        return self._call("/v1/who-am-i", models.WhoAmIResult, locals(), {})

    def list_sync_namespaces(
        self,
    ) -> models.ListSyncNamespacesResult:
        """List the namespaces that the caller may keep a replica of, with their repositories."""
        return self._call("/v1/list-sync-namespaces", models.ListSyncNamespacesResult, locals(), {})

    def pull_changes(
        self,
        namespace: str,
        *,
        cursor: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.PullChangesResult:
        """Get a page of a namespace's changed records, for a replica of what the caller may read.

        Args:
            namespace: The namespace's id
            cursor: From the last answer. Without it, a snapshot begins
            limit: How many records at most. Default: 500
        """
        return self._call("/v1/pull-changes", models.PullChangesResult, locals(), {})

    def push_changes(
        self,
        *,
        namespace: str,
        replica: str,
        records: Sequence[models.RecordInput],
        cursor: str | Omit = OMIT,
        create: bool | Omit = OMIT,
        worktrees: Sequence[models.WorktreeInput] | Omit = OMIT,
        repository: models.RepositoryInput | Omit = OMIT,
    ) -> models.PushChangesResult:
        """Merge a replica's changed records, each checked as the caller's own write.

        Args:
            namespace: The namespace's id
            replica: The id of the replica that sends them
            records: Records as `pullChanges` gives them. A memory goes before its links and conflicts, or with them
            cursor: From the last answer
            create: Take `namespace` for a name, and create it as a first write would
            worktrees: Where new sessions work, so that calls from there belong to them
            repository: The repository that it belongs to. Only the owner's counts
        """
        return self._call("/v1/push-changes", models.PushChangesResult, locals(), {"records": {}, "worktrees": {}, "repository": {}})


class AsyncTenax(AsyncClient):
    """`Tenax` for asyncio. The tasks of one event loop may share one."""

    async def save(
        self,
        content: str,
        *,
        namespace: str | Omit = OMIT,
        abstract: str | Omit = OMIT,
        overview: str | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entities: Sequence[str] | Omit = OMIT,
        importance: float | Omit = OMIT,
        confidence: float | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"] | Omit = OMIT,
        metadata: Mapping[str, Any] | Omit = OMIT,
        visibility: Literal["public", "team", "personal", "private", "system"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        at: str | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        supersedes: str | Sequence[str] | Omit = OMIT,
        origin: Literal["saved", "said", "agent", "inferred", "observed", "imported"] | Omit = OMIT,
        agent: str | Omit = OMIT,
        session: str | Omit = OMIT,
        source_turn: str | Omit = OMIT,
    ) -> models.SaveResult:
        """Save one memory. It folds into a restatement, retires what it corrects, or opens a conflict.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            content: One statement that makes sense on its own
            abstract: A summary of about 100 tokens (L0). Default: derived
            overview: A summary of about 500 tokens (L1). Default: derived
            category: preference, entity, decision, event, case, pattern, or a word of your own. Default: inferred
            type: The kind of knowledge. Default: follows from the category
            tags: Words to file it under
            entities: The people, tools, services or files that it names
            importance: From 0 to 1. Default: from the category and the wording
            confidence: How sure it is, from 0 to 1. Default: from hedges, type and origin
            emotion: The feeling that goes with it. Default: from the wording
            metadata: Your own JSON
            visibility: Who in a shared namespace sees it. Default: personal for a preference or a first-person statement, else public
            pinned: Always include it in a session's context
            at: When it became true or happened. Default: now
            files: The files that it is about
            entity: The person, tool or service that it is about
            supersedes: The id or URI of a memory that this one replaces
            origin: How it was learned. Default: saved
            agent: The agent that saves it
            session: The session that it came from. Default: the caller's active one
            source_turn: The id of the turn that it came from
        """
        return await self._call("/v1/save", models.SaveResult, locals(), {})

    async def save_many(
        self,
        memories: Sequence[models.MemoryInput],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.SaveManyResult:
        """Save up to 1,000 memories, all or none.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/save-many", models.SaveManyResult, locals(), {"memories": {}})

    async def get(
        self,
        id: str,
    ) -> models.Memory:
        """Get a memory and its links, by id or URI.

        Args:
            id: The memory's id or tenax:// URI
        """
        return await self._call("/v1/get", models.Memory, locals(), {})

    async def update(
        self,
        id: str,
        *,
        content: str | Omit = OMIT,
        abstract: str | Omit = OMIT,
        overview: str | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entities: Sequence[str] | Omit = OMIT,
        importance: float | Omit = OMIT,
        confidence: float | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"] | Omit = OMIT,
        metadata: Mapping[str, Any] | Omit = OMIT,
        visibility: Literal["public", "team", "personal", "private", "system"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        at: str | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
    ) -> models.UpdateResult:
        """Change a memory's text or fields. The earlier version is kept as a revision.

        Args:
            id: The memory's id or tenax:// URI
            content: The new text
            abstract: A summary of about 100 tokens (L0)
            overview: A summary of about 500 tokens (L1)
            category: preference, entity, decision, event, case, pattern, or a word of your own
            type: The kind of knowledge
            tags: Words to file it under
            entities: The people, tools, services or files that it names
            importance: From 0 to 1
            confidence: How sure it is, from 0 to 1
            emotion: The feeling that goes with it
            metadata: Your own JSON
            visibility: Who in a shared namespace sees it
            pinned: Always include it in a session's context
            at: When it became true or happened
            files: The files that it is about
        """
        return await self._call("/v1/update", models.UpdateResult, locals(), {})

    async def list(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        session: str | Omit = OMIT,
        sort: Literal["newest", "oldest", "importance", "confidence"] | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListResult:
        """List memories, with filters and paging.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            session: Only memories that came from this session, or were repeated in it
            sort: The order. Default: "newest"
            limit: How many memories. Default: 20
            offset: How many to skip. Default: 0
        """
        return await self._call("/v1/list", models.ListResult, locals(), {})

    def iter_memories(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        session: str | Omit = OMIT,
        sort: Literal["newest", "oldest", "importance", "confidence"] | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.RestoreResult]:
        """All the memories of `list`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            session: Only memories that came from this session, or were repeated in it
            sort: The order. Default: "newest"
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list, Paging("memories", "offset", "next_offset"), locals())

    async def forget(
        self,
        id: str,
    ) -> models.ForgetResult:
        """Archive a memory. It stops being recalled, and can be restored.

        Args:
            id: The memory's id or tenax:// URI
        """
        return await self._call("/v1/forget", models.ForgetResult, locals(), {})

    async def restore(
        self,
        id: str,
    ) -> models.RestoreResult:
        """Make an archived or superseded memory current again.

        Args:
            id: The memory's id or tenax:// URI
        """
        return await self._call("/v1/restore", models.RestoreResult, locals(), {})

    async def supersede(
        self,
        *,
        id: str,
        by: str,
    ) -> models.RestoreResult:
        """Retire an outdated memory in favour of a newer one.

        Args:
            id: The id or URI of the outdated memory
            by: The id or URI of the memory that replaces it
        """
        return await self._call("/v1/supersede", models.RestoreResult, locals(), {})

    async def pin(
        self,
        id: str,
        *,
        pinned: bool | Omit = OMIT,
    ) -> models.RestoreResult:
        """Pin a memory, so that every session's context has it, or unpin it.

        Args:
            id: The memory's id or tenax:// URI
            pinned: False unpins. Default: true
        """
        return await self._call("/v1/pin", models.RestoreResult, locals(), {})

    async def add(
        self,
        *,
        namespace: str,
        session: str | Omit = OMIT,
        messages: Sequence[models.MessageInput],
    ) -> models.AddResult:
        """Store a conversation's new messages, and the memories drawn from them. Returns what changed.

        Args:
            namespace: Whose memory it is, such as "user-42"
            session: The conversation that the messages belong to. Default: "conversation"
            messages: The whole conversation, its latest part, or only what is new
        """
        return await self._call("/v1/add", models.AddResult, locals(), {"messages": {"content": {}, "parts": {}}})

    async def ingest(
        self,
        *,
        namespace: str | Omit = OMIT,
        session: str,
        turns: Sequence[models.TurnInput],
    ) -> models.IngestResult:
        """Store a conversation's turns. A repeated session and ref is ignored.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The conversation that the turns belong to
        """
        return await self._call("/v1/ingest", models.IngestResult, locals(), {"turns": {}})

    async def extract(
        self,
        messages: Sequence[models.ExtractMessageInput],
    ) -> models.ExtractResult:
        """Pick the decisions, preferences and fixes out of messages. Stores nothing."""
        return await self._call("/v1/extract", models.ExtractResult, locals(), {"messages": {}})

    async def get_many(
        self,
        ids: Sequence[str],
    ) -> models.GetManyResult:
        """Get up to 1,000 memories by id, without counting that as use. Unknown ids are left out."""
        return await self._call("/v1/get-many", models.GetManyResult, locals(), {})

    async def search(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        only: Literal["memories", "turns"] | Omit = OMIT,
        deep: bool | Omit = OMIT,
        propagate: bool | Omit = OMIT,
        propagate_depth: int | Omit = OMIT,
        propagate_decay: float | Omit = OMIT,
        recipe: Literal["default", "rank_fusion", "graph_blend", "vex", "balanced", "relevance_focused", "recency_focused", "diversity_focused", "entity_focused", "importance_focused"] | Omit = OMIT,
        type_priorities: Mapping[str, float] | Omit = OMIT,
        namespace_priorities: Mapping[str, float] | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
        check_files: bool | Omit = OMIT,
        explain: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
        quote: bool | Omit = OMIT,
    ) -> models.SearchResult:
        """Rank memories and turns against a query.

        Args:
            query: A question, a prompt or keywords, in plain words
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            only: Only memories, or only conversation turns
            deep: Rerank with a cross-encoder, which takes up to a second and a 91 MB download
            propagate: Follow the graph further than the usual one hop
            propagate_depth: How many hops. Default: 1, or 2 with propagate
            propagate_decay: The share of a score that each hop passes on. Default: 0.5
            recipe: Another way to score
            type_priorities: Multiplies the scores of a type or category
            namespace_priorities: Multiplies the scores of a namespace
            files: The files in play. Memories about them go a little ahead
            check_files: Say when a memory's files have changed, which may start git. Default: true
            explain: Break each score into its parts
            limit: How many hits. Default: 10
            quote: Give a turn's best passage as `shown`, and leave out turns that recall would not quote
        """
        return await self._call("/v1/search", models.SearchResult, locals(), {})

    async def recall(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        only: Literal["memories", "turns"] | Omit = OMIT,
        deep: bool | Omit = OMIT,
        propagate: bool | Omit = OMIT,
        propagate_depth: int | Omit = OMIT,
        propagate_decay: float | Omit = OMIT,
        recipe: Literal["default", "rank_fusion", "graph_blend", "vex", "balanced", "relevance_focused", "recency_focused", "diversity_focused", "entity_focused", "importance_focused"] | Omit = OMIT,
        type_priorities: Mapping[str, float] | Omit = OMIT,
        namespace_priorities: Mapping[str, float] | Omit = OMIT,
        files: Sequence[str] | Omit = OMIT,
        check_files: bool | Omit = OMIT,
        explain: bool | Omit = OMIT,
        budget: int | Omit = OMIT,
        exclude: Sequence[str] | Omit = OMIT,
        known: str | Omit = OMIT,
        exclude_session: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.RecallResult:
        """Give what is relevant to a prompt within a token budget, or nothing.

        Args:
            query: A question, a prompt or keywords, in plain words
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            only: Only memories, or only conversation turns
            deep: Rerank with a cross-encoder, which takes up to a second and a 91 MB download
            propagate: Follow the graph further than the usual one hop
            propagate_depth: How many hops. Default: 1, or 2 with propagate
            propagate_decay: The share of a score that each hop passes on. Default: 0.5
            recipe: Another way to score
            type_priorities: Multiplies the scores of a type or category
            namespace_priorities: Multiplies the scores of a namespace
            files: The files in play. Memories about them go a little ahead
            check_files: Say when a memory's files have changed, which may start git. Default: true
            explain: Break each score into its parts
            budget: The most tokens to return. Default: 2000
            exclude: The ids of memories to leave out
            known: Text such as an instruction file. Memories that it repeats are left out
            exclude_session: Leave out what came from this session
            limit: The most hits. Default: 8 memories, and as many passages as fit
        """
        return await self._call("/v1/recall", models.RecallResult, locals(), {})

    async def recall_files(
        self,
        files: Sequence[str],
        *,
        namespace: str | Omit = OMIT,
        budget: int | Omit = OMIT,
        exclude: Sequence[str] | Omit = OMIT,
        known: str | Omit = OMIT,
        exclude_session: str | Omit = OMIT,
    ) -> models.RecallFilesResult:
        """Give the memories that have one of these files in `files`, or name it.

        Args:
            files: Paths from the project's root
            namespace: A project's name, or "global". Default: the current project, else "global"
            budget: The most tokens to return. Default: 2000
            exclude: The ids of memories to leave out
            known: Text such as an instruction file. Memories that it repeats are left out
            exclude_session: Leave out what came from this session
        """
        return await self._call("/v1/recall-files", models.RecallFilesResult, locals(), {})

    async def read_turn(
        self,
        id: str,
        *,
        reach: int | Omit = OMIT,
    ) -> models.ReadTurnResult:
        """Give a turn with those around it, without what was since corrected or forgotten.

        Args:
            id: The id of a turn, or of a session with a written handoff
            reach: How many turns on each side. Default: 2
        """
        return await self._call("/v1/read-turn", models.ReadTurnResult, locals(), {})

    async def timeline(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        anchor: str | Omit = OMIT,
        before: int | Omit = OMIT,
        after: int | Omit = OMIT,
        by: Literal["time", "hotness"] | Omit = OMIT,
        entity: str | Omit = OMIT,
        from_: str | Omit = OMIT,
        to: str | Omit = OMIT,
        during: str | Omit = OMIT,
        limit: int | Omit = OMIT,
        now: str | Omit = OMIT,
    ) -> models.TimelineResult:
        """List memories in order of time: around an anchor, for an entity, or in a date range.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            anchor: The id or URI of the memory to look around
            before: How many memories before the anchor. Default: 3
            after: How many memories after the anchor. Default: 3
            by: Pick the anchor's neighbours by time or by hotness. Default: "time"
            entity: The person, tool or service whose history to give
            from_: The start of a date range
            to: The end of a date range, included
            during: A period such as "last week" or "since January"
            limit: Without an anchor: keep this many, the latest. Default: 100
            now: The moment that relative dates and ages are measured from
        """
        return await self._call("/v1/timeline", models.TimelineResult, locals(), {})

    async def context(
        self,
        *,
        namespace: str | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        budget: int | Omit = OMIT,
        session: str | Omit = OMIT,
        agent: str | Omit = OMIT,
        exclude: Sequence[str] | Omit = OMIT,
        known: str | Omit = OMIT,
        rules_only: bool | Omit = OMIT,
        cheatsheet: bool | Omit = OMIT,
    ) -> models.ContextResult:
        """Give the handoff, the standing preferences and the strongest memories, for a session's start.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            budget: The most tokens to return. Default: 2000, or 500 for a cheatsheet
            session: The caller's own session, which it need not be told of
            agent: The agent that reads it, whose session it then counts for
            exclude: The ids of memories to leave out
            known: Text such as an instruction file. Memories that it repeats are left out
            rules_only: Only the standing rules, as for a sub-agent
            cheatsheet: Only the handoff and the five strongest memories
        """
        return await self._call("/v1/context", models.ContextResult, locals(), {})

    async def list_standing_rules(
        self,
        *,
        namespace: str | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.ListStandingRulesResult:
        """List the standing rules, how often each had to be said, and whether it fits in the start block.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return await self._call("/v1/list-standing-rules", models.ListStandingRulesResult, locals(), {})

    async def prioritise(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        weights: Mapping[str, float] | Omit = OMIT,
        budget: int | Omit = OMIT,
        min_score: float | Omit = OMIT,
        max_overlap: float | Omit = OMIT,
        lambda_: float | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.PrioritiseResult:
        """Fill a token budget with whole memories, scored by your own weights.

        Args:
            query: A question, a prompt or keywords, in plain words
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            weights: What each factor counts for; one that is left out, nothing. Default: the usual ranking
            budget: The most tokens of content. Default: 2000
            min_score: The lowest score
            max_overlap: Leave out what shares more of its terms with an earlier pick. Default: 1
            lambda_: How much the score counts against unlikeness to earlier picks. Default: 1
            limit: How many candidates to consider. Default: 100
        """
        return await self._call("/v1/prioritise", models.PrioritiseResult, locals(), {})

    async def browse(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        query: str | Omit = OMIT,
        sort: Literal["newest", "oldest", "importance", "confidence"] | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.BrowseResult:
        """Give a page of memories in brief, filtered, or searched while the words are being typed.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            query: Words to look for, of which the last may be half typed. An id or URI finds that memory in any status
            sort: The order. Default: the best match first, or else the newest
            limit: How many memories. Default: 50
            offset: How many to skip. Default: 0
        """
        return await self._call("/v1/browse", models.BrowseResult, locals(), {})

    async def list_matching(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        query: str | Omit = OMIT,
        among: Sequence[str] | Omit = OMIT,
    ) -> models.ListMatchingResult:
        """Give the id and state of every memory on all of browse's pages, or refuse if they are over 10,000.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            query: Words to look for, of which the last may be half typed. An id or URI finds that memory in any status
            among: Only these memories, by whole id
        """
        return await self._call("/v1/list-matching", models.ListMatchingResult, locals(), {})

    async def browse_turns(
        self,
        query: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.BrowseTurnsResult:
        """Find the turns that match a search, stop words included, and no others.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            query: Words to look for, or a turn's id
            limit: How many turns. Default: 20
        """
        return await self._call("/v1/browse-turns", models.BrowseTurnsResult, locals(), {})

    async def inspect_memory(
        self,
        id: str,
    ) -> models.InspectMemoryResult:
        """Give a memory with its source, history, links, conflicts and decay. It does not count as a use.

        Args:
            id: The memory's id or tenax:// URI
        """
        return await self._call("/v1/inspect-memory", models.InspectMemoryResult, locals(), {})

    async def change_many(
        self,
        *,
        ids: Sequence[str],
        action: Literal["pin", "unpin", "archive", "restore", "tag", "untag"],
        tag: str | Omit = OMIT,
    ) -> models.ChangeManyResult:
        """Pin, unpin, archive, restore, tag or untag up to 1,000 memories, and say how to undo that.

        Args:
            ids: The memories' ids
            action: What to do to each
            tag: For tag and untag: the tag
        """
        return await self._call("/v1/change-many", models.ChangeManyResult, locals(), {})

    async def put_items(
        self,
        items: Sequence[models.ItemInput],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.PutItemsResult:
        """Store or delete up to 1,000 JSON values under keys of your own, all or none. They are never merged.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/put-items", models.PutItemsResult, locals(), {"items": {}})

    async def get_item(
        self,
        *,
        namespace: str | Omit = OMIT,
        path: Sequence[str],
        key: str,
    ) -> models.GetItemResult:
        """Get the item under a path and a key, or null.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            path: The labels that it is filed under, such as ["users", "ada"]
            key: Identifies it under its path
        """
        return await self._call("/v1/get-item", models.GetItemResult, locals(), {})

    async def search_items(
        self,
        *,
        namespace: str | Omit = OMIT,
        prefix: Sequence[str] | Omit = OMIT,
        filter: Mapping[str, Any] | Omit = OMIT,
        query: str | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.SearchItemsResult:
        """List the items under a path that pass a filter, ranked if there is a query.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            prefix: Only under this path. Default: []
            filter: For each field, the value that it must have, or conditions: $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin
            query: Puts the best matches first. Default: the oldest first
            limit: How many items. Default: 10
            offset: How many to skip. Default: 0
        """
        return await self._call("/v1/search-items", models.SearchItemsResult, locals(), {})

    def iter_items(
        self,
        *,
        namespace: str | Omit = OMIT,
        prefix: Sequence[str] | Omit = OMIT,
        filter: Mapping[str, Any] | Omit = OMIT,
        query: str | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.Item]:
        """All the items of `search_items`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            prefix: Only under this path. Default: []
            filter: For each field, the value that it must have, or conditions: $eq, $ne, $gt, $gte, $lt, $lte, $in, $nin
            query: Puts the best matches first. Default: the oldest first
            page_size: How many to fetch at a time
        """
        return self._iterate(self.search_items, Paging("items", "offset", None), locals())

    async def list_item_paths(
        self,
        *,
        namespace: str | Omit = OMIT,
        prefix: Sequence[str] | Omit = OMIT,
    ) -> models.ListItemPathsResult:
        """List the paths that hold items.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            prefix: Only under this path. Default: []
        """
        return await self._call("/v1/list-item-paths", models.ListItemPathsResult, locals(), {})

    async def cache_stats(
        self,
    ) -> models.CacheStatsResult:
        """Count the hits, misses and entries of this process's caches: your own, or for an admin everyone's."""
        return await self._call("/v1/cache-stats", models.CacheStatsResult, locals(), {})

    async def clear_caches(
        self,
    ) -> models.ClearCachesResult:
        """Drop your cached embeddings and results, or as an admin everyone's."""
        return await self._call("/v1/clear-caches", models.ClearCachesResult, locals(), {})

    async def evict_caches(
        self,
    ) -> models.ClearCachesResult:
        """Drop the cached results that have expired."""
        return await self._call("/v1/evict-caches", models.ClearCachesResult, locals(), {})

    async def warm_cache(
        self,
        texts: Sequence[str],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.WarmCacheResult:
        """Embed texts ahead of the queries that will need them.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            texts: Queries that are likely to come
        """
        return await self._call("/v1/warm-cache", models.WarmCacheResult, locals(), {})

    async def fill_vectors(
        self,
        *,
        limit: int | Omit = OMIT,
    ) -> models.FillVectorsResult:
        """Fill in missing vectors now, in the namespaces that you may write to.

        Args:
            limit: The most to fill in. Default: all
        """
        return await self._call("/v1/fill-vectors", models.FillVectorsResult, locals(), {})

    async def start_session(
        self,
        agent: str,
        *,
        namespace: str | Omit = OMIT,
        intent: str | Omit = OMIT,
        parent: str | Omit = OMIT,
    ) -> models.Session:
        """Start a session.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            agent: The agent that works in the session
            intent: What the session sets out to do
            parent: The id of the session that this one continues
        """
        return await self._call("/v1/start-session", models.Session, locals(), {})

    async def end_session(
        self,
        id: str,
        *,
        summary: str | Omit = OMIT,
        working_state: str | Omit = OMIT,
        status: Literal["ended", "transferred"] | Omit = OMIT,
        open: bool | Omit = OMIT,
    ) -> models.Session:
        """End a session, with a summary and the working state for the next agent.

        Args:
            id: The session's id
            summary: What was done
            working_state: What is unfinished, and the next step
            status: "transferred" hands the work to another agent. Default: "ended"
            open: Keep it in the start block until it is taken up. Default: if it leaves work
        """
        return await self._call("/v1/end-session", models.Session, locals(), {})

    async def end_active_session(
        self,
        *,
        namespace: str | Omit = OMIT,
        agent: str | Omit = OMIT,
        auto_summary: bool | Omit = OMIT,
        summary: str | Omit = OMIT,
        working_state: str | Omit = OMIT,
        status: Literal["ended", "transferred"] | Omit = OMIT,
    ) -> models.EndActiveSessionResult:
        """End the latest active session of this worktree, if there is one.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            agent: End only this agent's session
            auto_summary: Without a summary, write one from the intent and what was saved
            summary: What was done
            working_state: What is unfinished, and the next step
            status: "transferred" hands the work to another agent. Default: "ended\"
        """
        return await self._call("/v1/end-active-session", models.EndActiveSessionResult, locals(), {})

    async def handoff(
        self,
        *,
        namespace: str | Omit = OMIT,
        agent: str,
        summary: str,
        working_state: str | Omit = OMIT,
        intent: str | Omit = OMIT,
        parent: str | Omit = OMIT,
        follows: str | Omit = OMIT,
    ) -> models.Session:
        """Hand the work over: leave a summary and the working state for the next agent.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            agent: The agent that hands the work over
            summary: What was done
            working_state: What is unfinished, and the next step
            intent: What the session sets out to do
            parent: The id of the session that this one continues
            follows: Like parent, for a handoff that the agent only read. That one stays open
        """
        return await self._call("/v1/handoff", models.Session, locals(), {})

    async def clear_handoff(
        self,
        id: str,
    ) -> models.Session:
        """Take a handoff out of the start block. Search still finds it.

        Args:
            id: The id of the session that left it
        """
        return await self._call("/v1/clear-handoff", models.Session, locals(), {})

    async def resume_session(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.ResumeSessionResult:
        """Give the handoff to continue from, this branch's and worktree's first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/resume-session", models.ResumeSessionResult, locals(), {})

    async def list_sessions(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        status: Literal["active", "ended", "transferred"] | Omit = OMIT,
        open: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListSessionsResult:
        """List sessions, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: List the sessions of every project that is not sealed
            status: Only sessions with this status
            open: Only those whose handoff nobody has taken up or cleared
            limit: How many sessions. Default: 5
            offset: How many to skip
        """
        return await self._call("/v1/list-sessions", models.ListSessionsResult, locals(), {})

    def iter_sessions(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        status: Literal["active", "ended", "transferred"] | Omit = OMIT,
        open: bool | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.Session]:
        """All the sessions of `list_sessions`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: List the sessions of every project that is not sealed
            status: Only sessions with this status
            open: Only those whose handoff nobody has taken up or cleared
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_sessions, Paging("sessions", "offset", None), locals())

    async def session_chain(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.SessionChainResult:
        """Give a session, with those that it continues and those that picked it up.

        Args:
            namespace: Where to look first
            session: The session's id
        """
        return await self._call("/v1/session-chain", models.SessionChainResult, locals(), {})

    async def compliance(
        self,
        *,
        namespace: str | Omit = OMIT,
        days: int | Omit = OMIT,
        idle_hours: int | Omit = OMIT,
    ) -> models.ComplianceResult:
        """Measure how agents use their memory: sessions ended, saves, context loads and handoffs picked up.

        Args:
            namespace: Only this project. Default: the current one, and all that are not sealed
            days: Count the sessions that started in so many days. Default: 30
            idle_hours: An active session is orphaned after so many hours without a sign of life. Default: 12
        """
        return await self._call("/v1/compliance", models.ComplianceResult, locals(), {})

    async def current_project(
        self,
    ) -> models.CurrentProjectResult:
        """Name the project that the caller works in, without creating it."""
        return await self._call("/v1/current-project", models.CurrentProjectResult, locals(), {})

    async def rename_project(
        self,
        name: str,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Project:
        """Rename a project. Ids stay; URIs take the new name.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            name: The new name
        """
        return await self._call("/v1/rename-project", models.Project, locals(), {})

    async def list_projects(
        self,
    ) -> models.ListProjectsResult:
        """List the projects."""
        return await self._call("/v1/list-projects", models.ListProjectsResult, locals(), {})

    async def show_project(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Project:
        """Show one project.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/show-project", models.Project, locals(), {})

    async def history(
        self,
        id: str,
    ) -> models.HistoryResult:
        """Give a memory's changes, and the chain of what it replaced and what replaced it.

        Args:
            id: The memory's id or tenax:// URI
        """
        return await self._call("/v1/history", models.HistoryResult, locals(), {})

    async def list_changes(
        self,
        *,
        namespace: str | Omit = OMIT,
        since: str | Omit = OMIT,
        after: int | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListChangesResult:
        """List a namespace's changes: the latest, or those since a date.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            since: Only changes from this time on
            after: Only changes past this number
            limit: How many. Without since or after, the latest. Default: 50
        """
        return await self._call("/v1/list-changes", models.ListChangesResult, locals(), {})

    def iter_changes(
        self,
        *,
        namespace: str | Omit = OMIT,
        since: str | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.ListChangesChange]:
        """All the changes of `list_changes`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            since: Only changes from this time on
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_changes, Paging("changes", "after", "next"), locals())

    async def undo(
        self,
        *,
        namespace: str | Omit = OMIT,
        id: str | Omit = OMIT,
        change: int | Omit = OMIT,
        batch: int | Omit = OMIT,
    ) -> models.UndoResult:
        """Take back the latest write, the latest change to one memory, or one numbered change.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            id: Take back the latest change to this memory
            change: Take back the change with this number
            batch: Take back the whole write whose changes have this batch
        """
        return await self._call("/v1/undo", models.UndoResult, locals(), {})

    async def list_conflicts(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        status: Literal["open", "resolved", "lapsed", "all"] | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListConflictsResult:
        """List the pairs of memories that may contradict each other.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            status: Which conflicts. Default: "open"
            limit: How many, the latest first. Default: 20
        """
        return await self._call("/v1/list-conflicts", models.ListConflictsResult, locals(), {})

    async def resolve_conflict(
        self,
        *,
        id: str,
        strategy: Literal["keep_newer", "keep_older", "keep_both", "merge", "manual"],
        content: str | Omit = OMIT,
    ) -> models.Conflict:
        """Settle a conflict.

        Args:
            id: The conflict's id
            strategy: keep_newer and keep_older retire the other; keep_both says that both hold; merge replaces both with one; manual replaces both with your content, or without it only closes the conflict
            content: For merge and manual: the text that replaces both
        """
        return await self._call("/v1/resolve-conflict", models.Conflict, locals(), {})

    async def conflict_stats(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.ConflictStatsResult:
        """Count conflicts by status and resolution.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return await self._call("/v1/conflict-stats", models.ConflictStatsResult, locals(), {})

    async def explain_prompt(
        self,
        prompt: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        host: Literal["claude-code", "codex", "gemini", "opencode", "kilo", "qwen", "copilot", "pi", "openclaw", "cursor"] | Omit = OMIT,
        budget: int | Omit = OMIT,
        after_start: bool | Omit = OMIT,
    ) -> models.ExplainPromptResult:
        """Show what the prompt hook would give, what it would leave out, and why. Logs and counts nothing.

        Args:
            prompt: What the user would type to an agent
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Take the project whose memories fit the prompt best
            host: The agent, whose instruction files and limits count. Default: "claude-code"
            budget: The most tokens to give. Default: the hook's
            after_start: Start the session first. What it is given then is not given again
        """
        return await self._call("/v1/explain-prompt", models.ExplainPromptResult, locals(), {})

    async def list_for_review(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListForReviewResult:
        """List the automatic supersessions and the flagged memories that nobody has looked at.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            limit: How many of each kind, the latest first. Default: 20
        """
        return await self._call("/v1/list-for-review", models.ListForReviewResult, locals(), {})

    async def check_stale(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        before: str | Omit = OMIT,
    ) -> models.CheckStaleResult:
        """Compare up to 200 memories with the files that they name, the latest first, and list the stale ones.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            before: Go on from here: the last answer's next
        """
        return await self._call("/v1/check-stale", models.CheckStaleResult, locals(), {})

    async def settle_review(
        self,
        *,
        ids: Sequence[str],
        verdict: Literal["accept", "keep_both", "keep_retired", "confirm", "archive"],
        content: str | Omit = OMIT,
    ) -> models.SettleReviewResult:
        """Accept or take back a supersession, or confirm, correct or archive a flagged or stale memory.

        Args:
            ids: The memories
            verdict: For a superseded memory: accept leaves it so, keep_both restores it, and keep_retired also retires its replacement. For a current one: confirm clears its flags and stale marks, and archive forgets it
            content: With confirm and one memory: its corrected text
        """
        return await self._call("/v1/settle-review", models.SettleReviewResult, locals(), {})

    async def forget_many(
        self,
        *,
        namespace: str | Omit = OMIT,
        category: str | Omit = OMIT,
        type: Literal["semantic", "episodic", "procedural", "emotional"] | Omit = OMIT,
        tags: Sequence[str] | Omit = OMIT,
        entity: str | Omit = OMIT,
        status: Literal["active", "superseded", "archived", "all"] | Omit = OMIT,
        pinned: bool | Omit = OMIT,
        min_importance: float | Omit = OMIT,
        min_confidence: float | Omit = OMIT,
        certainty: Literal["verified", "likely", "uncertain"] | Omit = OMIT,
        emotion: Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction", "neutral"] | Omit = OMIT,
        term: Literal["short", "long"] | Omit = OMIT,
        after: str | Omit = OMIT,
        before: str | Omit = OMIT,
        created_after: str | Omit = OMIT,
        created_before: str | Omit = OMIT,
        as_of: str | Omit = OMIT,
        now: str | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
    ) -> models.ForgetManyResult:
        """Archive a namespace's memories that pass a filter. One undo takes it back.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            category: Only this category
            type: Only this type
            tags: Only memories with all of these tags
            entity: Only memories about this entity
            status: Only this status. Default: active
            pinned: Only pinned, or only unpinned, memories
            min_importance: The lowest importance, from 0 to 1
            min_confidence: The lowest confidence, from 0 to 1
            certainty: A band of confidence: from 0.9, from 0.6, or below
            emotion: Only this emotion
            term: Only short-term, or only long-term, memories
            after: Only what is dated at or after this time
            before: Only what is dated before this time
            created_after: Only memories saved at or after this time
            created_before: Only memories saved before this time
            as_of: What was true at this time, even if it was superseded since
            now: The moment that relative dates and ages are measured from
            dry_run: Say what would happen, and change nothing
        """
        return await self._call("/v1/forget-many", models.ForgetManyResult, locals(), {})

    async def purge(
        self,
        *,
        id: str | Omit = OMIT,
        ids: Sequence[str] | Omit = OMIT,
        session: str | Omit = OMIT,
        archived: bool | Omit = OMIT,
        everything: bool | Omit = OMIT,
        namespace: str | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
    ) -> models.PurgeResult:
        """Erase a memory, a session, the archive or a namespace for good, with every copy of its text.

        Args:
            id: Purge this memory, by id or URI
            ids: Purge these memories together
            session: Purge this session, with its turns and memories
            archived: Purge the namespace's archived memories
            everything: Purge the whole namespace, which must be named
            namespace: A project's name, or "global". Default: the current project, else "global"
            dry_run: Say what would happen, and change nothing
        """
        return await self._call("/v1/purge", models.PurgeResult, locals(), {})

    async def find_purged(
        self,
        texts: Sequence[str],
        *,
        namespace: str | Omit = OMIT,
    ) -> models.FindPurgedResult:
        """Say which of these texts were purged, for a program that saves by itself. It is for writers only.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/find-purged", models.FindPurgedResult, locals(), {})

    async def relate(
        self,
        *,
        namespace: str | Omit = OMIT,
        source: str,
        target: str,
        type: Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes"] | Omit = OMIT,
        reason: str | Omit = OMIT,
    ) -> models.Link:
        """Link two memories or entities.

        Args:
            namespace: Where a link between two entities is kept
            source: One end: a memory's id or URI, or entity:NAME
            target: The other: a memory's id or URI, or entity:NAME
            type: How the source relates to the target. Default: "related_to"
            reason: Why they are related
        """
        return await self._call("/v1/relate", models.Link, locals(), {})

    async def unrelate(
        self,
        id: str,
    ) -> models.Link:
        """Remove a link.

        Args:
            id: The link's id
        """
        return await self._call("/v1/unrelate", models.Link, locals(), {})

    async def list_entities(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        type: Literal["person", "tool", "service", "file", "symbol", "name"] | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListEntitiesResult:
        """List the entities that memories are about, the most mentioned first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            type: Only entities of this type
            limit: How many entities. Default: 50
        """
        return await self._call("/v1/list-entities", models.ListEntitiesResult, locals(), {})

    async def find_entities(
        self,
        prefix: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.FindEntitiesResult:
        """Find entities by the start of their names.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            prefix: How the name starts, in any letter case
            limit: How many names. Default: 10
        """
        return await self._call("/v1/find-entities", models.FindEntitiesResult, locals(), {})

    async def add_alias(
        self,
        *,
        namespace: str | Omit = OMIT,
        entity: str,
        alias: str,
    ) -> models.AddAliasResult:
        """Give an entity another name, and file its memories under one.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            entity: The entity's own name
            alias: Another name for it
        """
        return await self._call("/v1/add-alias", models.AddAliasResult, locals(), {})

    async def traverse(
        self,
        id: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        depth: int | Omit = OMIT,
        types: Sequence[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes", "mentions"]] | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.Graph:
        """Give the graph around a memory or an entity.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            id: Where to start: a memory's id or URI, or entity:NAME
            depth: How many edges to follow. Default: 2
            types: Follow only these types of edge
            limit: The most nodes. Default: 100
        """
        return await self._call("/v1/traverse", models.Graph, locals(), {})

    async def list_neighbours(
        self,
        id: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListNeighboursResult:
        """Give what is one edge away from a memory or an entity, and how many there are.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            id: Whose neighbours: a memory's id or URI, or entity:NAME
            limit: The most neighbours. Default: 50
        """
        return await self._call("/v1/list-neighbours", models.ListNeighboursResult, locals(), {})

    async def shortest_path(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        source: str,
        target: str,
        depth: int | Omit = OMIT,
        limit: int | Omit = OMIT,
        types: Sequence[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes", "mentions"]] | Omit = OMIT,
    ) -> models.Graph:
        """Give the shortest path between two memories or entities.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            source: One end: a memory's id or URI, or entity:NAME
            target: The other: a memory's id or URI, or entity:NAME
            depth: How many edges to follow. Default: 10
            limit: How many nodes to visit before giving up. Default: 20000
            types: Follow only these types of edge
        """
        return await self._call("/v1/shortest-path", models.Graph, locals(), {})

    async def subgraph(
        self,
        entity: str,
        *,
        namespace: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.Graph:
        """Give an entity's memories, and what those mention or are linked to.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            entity: The entity's name
            limit: The most nodes. Default: 100
        """
        return await self._call("/v1/subgraph", models.Graph, locals(), {})

    async def recent_graph(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.Graph:
        """Give the entities that the latest memories mention most, and the memories that join them.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            limit: The most nodes. Default: 30
        """
        return await self._call("/v1/recent-graph", models.Graph, locals(), {})

    async def page_rank(
        self,
        *,
        namespace: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.PageRankResult:
        """Rank memories and entities by how central they are.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            limit: The most nodes. Default: 20
        """
        return await self._call("/v1/page-rank", models.PageRankResult, locals(), {})

    async def give_feedback(
        self,
        *,
        id: str,
        kind: Literal["used", "ignored", "corrected"],
        session: str | Omit = OMIT,
    ) -> models.GiveFeedbackResult:
        """Say that a memory was used, ignored or corrected, which adjusts its importance once.

        Args:
            id: The memory's id or tenax:// URI
            kind: It helped, it was beside the point, or it was wrong
            session: The session that it is about. Default: the latest recall that gave the memory
        """
        return await self._call("/v1/give-feedback", models.GiveFeedbackResult, locals(), {})

    async def feedback_stats(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.FeedbackStatsResult:
        """Count feedback, and name the most and least useful memories.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return await self._call("/v1/feedback-stats", models.FeedbackStatsResult, locals(), {})

    async def learn(
        self,
        *,
        namespace: str | Omit = OMIT,
        reset: bool | Omit = OMIT,
    ) -> models.LearnResult:
        """Fit the namespace's own weights from its feedback, and adopt them if they beat the defaults.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            reset: Go back to the default weights
        """
        return await self._call("/v1/learn", models.LearnResult, locals(), {})

    async def export_queries(
        self,
        *,
        namespace: str | Omit = OMIT,
        before: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ExportQueriesResult:
        """Give the logged queries, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            before: Only queries before the one with this id, for the next page
            limit: How many, the latest first. Default: 1000
        """
        return await self._call("/v1/export-queries", models.ExportQueriesResult, locals(), {})

    async def delete_queries(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.DeleteQueriesResult:
        """Delete the namespace's query log.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/delete-queries", models.DeleteQueriesResult, locals(), {})

    async def learning_status(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.LearningStatusResult:
        """Say whether queries are logged, and give the weights that the namespace has adopted.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/learning-status", models.LearningStatusResult, locals(), {})

    async def backfill(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.BackfillResult:
        """Work out entities, confidence, importance and emotion again, where nobody stated them.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/backfill", models.BackfillResult, locals(), {})

    async def consolidate(
        self,
        *,
        namespace: str | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
        check_only: bool | Omit = OMIT,
        force: bool | Omit = OMIT,
        min_similarity: float | Omit = OMIT,
        max_batch: int | Omit = OMIT,
    ) -> models.ConsolidateResult:
        """Merge duplicates and sum up clusters, when that is due.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            dry_run: Say what would be done, and change nothing
            check_only: Only say whether it is due
            force: Run even when it is not due
            min_similarity: How alike two memories must be to share a cluster
            max_batch: The most summaries to write in one run
        """
        return await self._call("/v1/consolidate", models.ConsolidateResult, locals(), {})

    async def upkeep(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.UpkeepResult:
        """Run all maintenance. Safe to repeat and to interrupt.

        Args:
            namespace: Only this namespace. Default: all of them
        """
        return await self._call("/v1/upkeep", models.UpkeepResult, locals(), {})

    async def status(
        self,
    ) -> models.StatusResult:
        """Count what is stored."""
        return await self._call("/v1/status", models.StatusResult, locals(), {})

    async def auto_link(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.AutoLinkResult:
        """Link the memories that were edited, or saved without the model, to their neighbours.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/auto-link", models.AutoLinkResult, locals(), {})

    async def merge_duplicates(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.MergeDuplicatesResult:
        """Consolidate now, but only merge duplicates and write no summary.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/merge-duplicates", models.MergeDuplicatesResult, locals(), {})

    async def overview(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        days: int | Omit = OMIT,
        time_zone: str | Omit = OMIT,
    ) -> models.OverviewResult:
        """Count the memories by category, emotion, confidence, term and day, and say what happened lately.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            days: How far back the growth goes. Default: to the first memory
            time_zone: Whose days to count by, such as Europe/Oslo. Default, or if unknown: UTC
        """
        return await self._call("/v1/overview", models.OverviewResult, locals(), {})

    async def machine_health(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.MachineHealthResult:
        """Say whether the hooks, the model and sync work, and what the LLM has cost, to this machine's own user only.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/machine-health", models.MachineHealthResult, locals(), {})

    async def census(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
    ) -> models.CensusResult:
        """Count the active memories by type and category, and their entities by type.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
        """
        return await self._call("/v1/census", models.CensusResult, locals(), {})

    async def record_conversation(
        self,
        *,
        namespace: str | Omit = OMIT,
        host: Literal["claude-code", "codex", "gemini", "opencode", "kilo", "qwen", "copilot", "pi", "openclaw", "cursor"],
        key: str,
        is_over: bool,
        ending: Literal["host", "silence"] | Omit = OMIT,
        loaded: models.LoadedInput | Omit = OMIT,
        sealed: bool | Omit = OMIT,
        started_at: str | Omit = OMIT,
        seen_at: str | Omit = OMIT,
        branch: str | Omit = OMIT,
        handoff: models.HandoffInput | Omit = OMIT,
        commands: Sequence[str] | Omit = OMIT,
        lacked_model: bool | Omit = OMIT,
        turns: Sequence[models.RecordConversationTurnInput],
        finds: Sequence[models.FindInput],
    ) -> models.RecordConversationResult:
        """Store what capture has read of a conversation: its session, turns and memories. Safe to repeat.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            key: The host's id for the conversation
            ending: What ended it, where its hooks saw that
            loaded: When a hook last gave it the context, and whose handoff that had
            sealed: A rule seals the folder that the agent worked in
            branch: Of a past session. One that is under way is on the caller's
            lacked_model: Some text was classified without the embedding model
        """
        return await self._call("/v1/record-conversation", models.RecordConversationResult, locals(), {"loaded": {}, "handoff": {}, "turns": {}, "finds": {}})

    async def list_transcripts(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListTranscriptsResult:
        """List the stored conversations, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Of every project that is not sealed
            limit: How many, the latest first. Default: 20
            offset: How many to skip
        """
        return await self._call("/v1/list-transcripts", models.ListTranscriptsResult, locals(), {})

    def iter_transcripts(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.Transcript]:
        """All the transcripts of `list_transcripts`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Of every project that is not sealed
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_transcripts, Paging("transcripts", "offset", None), locals())

    async def read_transcript(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
        offset: int | Omit = OMIT,
        around: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ReadTranscriptResult:
        """Give a stored conversation's turns, in order.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The session's id
            offset: The position to start at. Default: 0
            around: A turn's id. If the transcript has it, the page starts just before it
            limit: How many turns. Default: 100
        """
        return await self._call("/v1/read-transcript", models.ReadTranscriptResult, locals(), {})

    def iter_transcript(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.ReadTranscriptTurn]:
        """All the turns of `read_transcript`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The session's id
            page_size: How many to fetch at a time
        """
        return self._iterate(self.read_transcript, Paging("turns", "offset", "next_offset"), locals())

    async def profile(
        self,
        *,
        all_projects: bool | Omit = OMIT,
    ) -> models.ProfileResult:
        """Give the user's preferences, patterns and workflows, with their evidence and history.

        Args:
            all_projects: Also the preferences of other projects that are not sealed
        """
        return await self._call("/v1/profile", models.ProfileResult, locals(), {})

    async def remove_from_profile(
        self,
        id: str,
    ) -> models.RemoveFromProfileResult:
        """Take a preference, pattern or workflow out of the profile. The sessions that it came from stay.

        Args:
            id: The id of a preference, pattern or workflow
        """
        return await self._call("/v1/remove-from-profile", models.RemoveFromProfileResult, locals(), {})

    async def list_turns(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        speaker: str | Omit = OMIT,
        limit: int | Omit = OMIT,
        offset: int | Omit = OMIT,
    ) -> models.ListTurnsResult:
        """List the turns of all conversations, the latest first.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            speaker: Only this speaker's
            limit: How many turns. Default: 20
            offset: How many to skip. Default: 0
        """
        return await self._call("/v1/list-turns", models.ListTurnsResult, locals(), {})

    def iter_turns(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        speaker: str | Omit = OMIT,
        page_size: int = 100,
    ) -> AsyncIterator[models.ListTurnsTurn]:
        """All the turns of `list_turns`, fetched a page at a time

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            speaker: Only this speaker's
            page_size: How many to fetch at a time
        """
        return self._iterate(self.list_turns, Paging("turns", "offset", None), locals())

    async def delete_turns(
        self,
        ids: Sequence[str],
    ) -> models.DeleteTurnsResult:
        """Delete turns of the caller's own, for good. The memories that came from them stay."""
        return await self._call("/v1/delete-turns", models.DeleteTurnsResult, locals(), {})

    async def hook_activity(
        self,
        since: str,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.HookActivityResult:
        """Count what the hooks gave since a time, and trace the latest injections, for this machine's own user only.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Whichever project it was in
            limit: How many, the latest first. Default: 1
            since: When the totals start. They go back seven days at most
        """
        return await self._call("/v1/hook-activity", models.HookActivityResult, locals(), {})

    async def wrong(
        self,
        id: str,
        *,
        correction: str | Omit = OMIT,
    ) -> models.WrongResult:
        """Mark a memory as wrong: replace it with a correction, or archive it.

        Args:
            id: The memory's id or tenax:// URI
            correction: What is true instead. Without it the memory is archived
        """
        return await self._call("/v1/wrong", models.WrongResult, locals(), {})

    async def suggest_shares(
        self,
        *,
        namespace: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.SuggestSharesResult:
        """List the memories most worth sharing in the repository. Leaves out preferences and personal ones.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            limit: How many to offer. Default: 20
        """
        return await self._call("/v1/suggest-shares", models.SuggestSharesResult, locals(), {})

    async def create_namespace(
        self,
        name: str,
        *,
        description: str | Omit = OMIT,
    ) -> models.Namespace:
        """Create a namespace, which the caller then owns.

        Args:
            name: Its name
            description: What it is for
        """
        return await self._call("/v1/create-namespace", models.Namespace, locals(), {})

    async def list_namespaces(
        self,
    ) -> models.ListNamespacesResult:
        """List the namespaces that the caller may read."""
        return await self._call("/v1/list-namespaces", models.ListNamespacesResult, locals(), {})

    async def show_namespace(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Namespace:
        """Show a namespace, with its owner and grants.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/show-namespace", models.Namespace, locals(), {})

    async def grant(
        self,
        *,
        namespace: str,
        principal: str,
        permission: Literal["read", "write"] | Omit = OMIT,
    ) -> models.Permissions:
        """Let someone read a namespace, or write to it.

        Args:
            namespace: Its name or id
            principal: The person or agent
            permission: Writing includes reading. Default: "read\"
        """
        return await self._call("/v1/grant", models.Permissions, locals(), {})

    async def revoke(
        self,
        *,
        namespace: str,
        principal: str,
        permission: Literal["read", "write"] | Omit = OMIT,
    ) -> models.Permissions:
        """Take a grant back. Without reading there is no writing.

        Args:
            namespace: Its name or id
            principal: The person or agent
            permission: Writing includes reading. Default: "read\"
        """
        return await self._call("/v1/revoke", models.Permissions, locals(), {})

    async def join_namespace(
        self,
        namespace: str,
    ) -> models.JoinNamespaceResult:
        """Make a shared namespace the one that its name means, and move the caller's memories of that name there.

        Args:
            namespace: Its name or id
        """
        return await self._call("/v1/join-namespace", models.JoinNamespaceResult, locals(), {})

    async def list_permissions(
        self,
        *,
        namespace: str | Omit = OMIT,
    ) -> models.Permissions:
        """Say who may read a namespace, and who may write.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global\"
        """
        return await self._call("/v1/list-permissions", models.Permissions, locals(), {})

    async def publish(
        self,
        *,
        ids: Sequence[str] | Omit = OMIT,
        session: str | Omit = OMIT,
        all: bool | Omit = OMIT,
        local: bool | Omit = OMIT,
        namespace: str | Omit = OMIT,
        keep_private: bool | Omit = OMIT,
        dry_run: bool | Omit = OMIT,
    ) -> models.PublishResult:
        """Let a namespace's readers see memories that were the caller's alone.

        Args:
            ids: The ids or URIs of memories
            session: What was captured in this session, except what is about you
            all: All that was captured in the namespace, except what is about you
            local: What a team's project holds only on this machine, except what is about you
            namespace: A project's name, or "global". Default: the current project, else "global"
            keep_private: Keep them yours instead, so that only their ids can publish them
            dry_run: Only list what would be published
        """
        return await self._call("/v1/publish", models.PublishResult, locals(), {})

    async def list_unpublished(
        self,
        *,
        namespace: str | Omit = OMIT,
        all_projects: bool | Omit = OMIT,
        include_global: bool | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.ListUnpublishedResult:
        """List what was captured for the caller in shared namespaces, and is neither published nor kept back yet.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            all_projects: Read every project that is not sealed
            include_global: Read global memories too. Default: true for a project, false for any other namespace
            limit: How many memories. Default: 50
        """
        return await self._call("/v1/list-unpublished", models.ListUnpublishedResult, locals(), {})

    async def share_transcript(
        self,
        session: str,
        *,
        namespace: str | Omit = OMIT,
        shared: bool | Omit = OMIT,
    ) -> models.ShareTranscriptResult:
        """Let a namespace's readers see one of the caller's conversations, as far as it has come.

        Args:
            namespace: A project's name, or "global". Default: the current project, else "global"
            session: The session's id
            shared: False makes it private again. Default: true
        """
        return await self._call("/v1/share-transcript", models.ShareTranscriptResult, locals(), {})

    async def delete_namespace(
        self,
        namespace: str,
        *,
        force: bool | Omit = OMIT,
        include_retired: bool | Omit = OMIT,
    ) -> models.Namespace:
        """Delete a namespace with all that it holds, for good.

        Args:
            namespace: Its name or id
            force: Even if it holds memories or turns
            include_retired: Even if it holds archived or superseded memories, but no others
        """
        return await self._call("/v1/delete-namespace", models.Namespace, locals(), {})

    async def create_token(
        self,
        *,
        user: str | Omit = OMIT,
        agent: str | Omit = OMIT,
        role: Literal["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"] | Omit = OMIT,
        read_only: bool | Omit = OMIT,
        admin: bool | Omit = OMIT,
        namespaces: Sequence[str] | Omit = OMIT,
        expires: str | Omit = OMIT,
    ) -> models.CreateTokenResult:
        """Make a token. Only its hash is stored.

        Args:
            user: The person that it acts as; "local" is this machine's user. Default: the agent
            agent: The agent that all its writes are credited to
            role: Limits it to what this role may do
            read_only: It may not write
            admin: It may make tokens, and manage every project
            namespaces: The only namespaces that it reaches
            expires: A time, or a span such as "12h" or "30d". Default: never
        """
        return await self._call("/v1/create-token", models.CreateTokenResult, locals(), {})

    async def list_tokens(
        self,
    ) -> models.ListTokensResult:
        """List the caller's tokens, or for an admin everyone's."""
        return await self._call("/v1/list-tokens", models.ListTokensResult, locals(), {})

    async def revoke_token(
        self,
        id: str,
    ) -> models.RevokeTokenResult:
        """Revoke a token, at once and on every server.

        Args:
            id: The token's id
        """
        return await self._call("/v1/revoke-token", models.RevokeTokenResult, locals(), {})

    async def who_am_i(
        self,
    ) -> models.WhoAmIResult:
        """Say who the caller is, and what limits them."""
        return await self._call("/v1/who-am-i", models.WhoAmIResult, locals(), {})

    async def list_sync_namespaces(
        self,
    ) -> models.ListSyncNamespacesResult:
        """List the namespaces that the caller may keep a replica of, with their repositories."""
        return await self._call("/v1/list-sync-namespaces", models.ListSyncNamespacesResult, locals(), {})

    async def pull_changes(
        self,
        namespace: str,
        *,
        cursor: str | Omit = OMIT,
        limit: int | Omit = OMIT,
    ) -> models.PullChangesResult:
        """Get a page of a namespace's changed records, for a replica of what the caller may read.

        Args:
            namespace: The namespace's id
            cursor: From the last answer. Without it, a snapshot begins
            limit: How many records at most. Default: 500
        """
        return await self._call("/v1/pull-changes", models.PullChangesResult, locals(), {})

    async def push_changes(
        self,
        *,
        namespace: str,
        replica: str,
        records: Sequence[models.RecordInput],
        cursor: str | Omit = OMIT,
        create: bool | Omit = OMIT,
        worktrees: Sequence[models.WorktreeInput] | Omit = OMIT,
        repository: models.RepositoryInput | Omit = OMIT,
    ) -> models.PushChangesResult:
        """Merge a replica's changed records, each checked as the caller's own write.

        Args:
            namespace: The namespace's id
            replica: The id of the replica that sends them
            records: Records as `pullChanges` gives them. A memory goes before its links and conflicts, or with them
            cursor: From the last answer
            create: Take `namespace` for a name, and create it as a first write would
            worktrees: Where new sessions work, so that calls from there belong to them
            repository: The repository that it belongs to. Only the owner's counts
        """
        return await self._call("/v1/push-changes", models.PushChangesResult, locals(), {"records": {}, "worktrees": {}, "repository": {}})
