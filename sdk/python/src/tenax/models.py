# Generated from the OpenAPI document by `npm run generate:python`. Do not edit.
"""What the methods take (TypedDicts, named `...Input`) and return (pydantic models)."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import SkipValidation
from typing_extensions import NotRequired, TypedDict

from ._wire import Model


class MemoryInput(TypedDict):
    content: str
    """One statement that makes sense on its own"""
    abstract: NotRequired[str]
    """A summary of about 100 tokens (L0). Default: derived"""
    overview: NotRequired[str]
    """A summary of about 500 tokens (L1). Default: derived"""
    category: NotRequired[str]
    """preference, entity, decision, event, case, pattern, or a word of your own. Default: inferred"""
    type: NotRequired[Literal["semantic", "episodic", "procedural", "emotional"]]
    """The kind of knowledge. Default: follows from the category"""
    tags: NotRequired[Sequence[str]]
    """Words to file it under"""
    entities: NotRequired[Sequence[str]]
    """The people, tools, services or files that it names"""
    importance: NotRequired[float]
    """From 0 to 1. Default: from the category and the wording"""
    confidence: NotRequired[float]
    """How sure it is, from 0 to 1. Default: from hedges, type and origin"""
    emotion: NotRequired[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]]
    """The feeling that goes with it. Default: from the wording"""
    metadata: NotRequired[Mapping[str, Any]]
    """Your own JSON"""
    visibility: NotRequired[Literal["public", "team", "personal", "private", "system"]]
    """Who in a shared namespace sees it. Default: personal for a preference or a first-person statement, else public"""
    pinned: NotRequired[bool]
    """Always include it in a session's context"""
    at: NotRequired[str]
    """When it became true or happened. Default: now"""
    files: NotRequired[Sequence[str]]
    """The files that it is about"""
    entity: NotRequired[str]
    """The person, tool or service that it is about"""
    supersedes: NotRequired[str | Sequence[str]]
    """The id or URI of a memory that this one replaces"""
    origin: NotRequired[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    """How it was learned. Default: saved"""
    agent: NotRequired[str]
    """The agent that saves it"""
    session: NotRequired[str]
    """The session that it came from. Default: the caller's active one"""
    source_turn: NotRequired[str]
    """The id of the turn that it came from"""


class ContentInput(TypedDict):
    type: NotRequired[str]
    text: NotRequired[str | None]


class MessageInput(TypedDict):
    role: NotRequired[str]
    """Who speaks: user or assistant. System and tool messages are left out"""
    type: NotRequired[str]
    """For a message without a role: "human" or "ai". Any other is left out"""
    content: NotRequired[str | Sequence[ContentInput] | None]
    """Text, or parts of which the text is kept"""
    parts: NotRequired[Sequence[ContentInput]]
    """In place of content"""
    ref: NotRequired[str]
    """Identifies the message in its session. Default: by its text and its place"""
    at: NotRequired[str]
    """When it was said. Default: now"""


class TurnInput(TypedDict):
    ref: NotRequired[str | float]
    """Identifies the turn in its session. Default: from its text"""
    speaker: NotRequired[str]
    """Who said it"""
    role: NotRequired[str]
    """In place of speaker, as chat messages have it"""
    content: str
    at: NotRequired[str]
    """When it was said. Default: now"""


class ExtractMessageInput(TypedDict):
    role: str
    content: str


class ItemInput(TypedDict):
    path: Sequence[str]
    """The labels that it is filed under, such as ["users", "ada"]"""
    key: str
    """Identifies it under its path"""
    value: Mapping[str, Any] | None
    """Replaces the earlier value. Null deletes the item"""
    index: NotRequired[Sequence[str]]
    """The fields that a query finds it by, such as "notes[*].text". Default: all"""


class LoadedInput(TypedDict):
    at: str
    handoff: str | None


class HandoffInput(TypedDict):
    intent: str | None
    summary: str | None
    working_state: str | None


class RecordConversationTurnInput(TypedDict):
    ref: str
    speaker: str
    content: str
    at: str


class FindInput(TypedDict):
    content: str
    category: str
    origin: Literal["saved", "said", "agent", "inferred", "observed", "imported"]
    at: str
    ref: NotRequired[str]
    """The turn that it came from"""
    files: NotRequired[Sequence[str]]
    personal: NotRequired[bool]
    """The person said that it holds in every project"""
    confidence: NotRequired[float]
    tentative: NotRequired[bool]
    """To be kept only if the person has also said it in another session, or if it corrects a memory"""
    only_as_correction: NotRequired[bool]
    """It is tentative, and saying it again is not enough"""


class RecordInput(TypedDict):
    key: str


class WorktreeInput(TypedDict):
    session: str
    worktree: str


class RepositoryInput(TypedDict):
    remotes: Sequence[str]
    root_commits: Sequence[str]


class SaveResult(Model):
    id: str
    uri: str
    outcome: SkipValidation[Literal["added", "duplicate"]]
    redacted: Literal[True] | None = None
    superseded: list[str]
    conflicts: list[str]
    superseded_by: str | None = None
    notice: str | None = None


class SaveManyResult(Model):
    added: int | float
    duplicates: int | float
    results: list[SaveResult]


class Source(Model):
    content: str
    at: str
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    agent: str | None
    session: str | None
    source_turn: str | None


class Link(Model):
    id: str
    source: str
    target: str
    type: SkipValidation[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes"]]
    reason: str | None
    weight: int | float
    automatic: bool
    created_at: str


class Memory(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    links: list[Link]


class UpdateResult(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    redacted: Literal[True] | None = None


class RestoreResult(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None


class ListResult(Model):
    memories: list[RestoreResult]
    total: int | float
    next_offset: int | float | None
    notice: str | None = None


class ForgetResult(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    summaries: list[str] | None = None


class AddMemory(Model):
    id: str
    uri: str
    content: str
    category: str
    superseded: list[str]
    conflicts: list[str]
    superseded_by: str | None = None


class AddResult(Model):
    session: str
    turns: int | float
    memories: list[AddMemory]


class IngestResult(Model):
    added: int | float
    ignored: int | float


class ExtractMemory(Model):
    content: str
    category: str


class ExtractResult(Model):
    memories: list[ExtractMemory]


class GetManyMemory(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    namespace_id: str
    retention: int | float


class GetManyResult(Model):
    memories: list[GetManyMemory]


class HitConflict(Model):
    id: str
    memory: str
    abstract: str
    other_is_newer: bool


class Stale(Model):
    path: str
    change: SkipValidation[Literal["deleted", "renamed", "rewritten"]]
    renamed_to: str | None = None


class Explanation(Model):
    name: str
    value: int | float
    weight: int | float
    contribution: int | float


class Hit(Model):
    id: str
    type: SkipValidation[Literal["memory", "turn"]]
    namespace: str
    content: str
    score: int | float
    relevance: int | float
    source: SkipValidation[Literal["keyword", "vector", "date", "context", "graph"]]
    at: str
    author: str | None = None
    uri: str | None = None
    abstract: str | None = None
    category: str | None = None
    tags: list[str] | None = None
    entities: list[str] | None = None
    importance: int | float | None = None
    status: SkipValidation[Literal["active", "superseded", "archived"]] | None = None
    entity: str | None = None
    conflicts: list[HitConflict] | None = None
    stale: list[Stale] | None = None
    ref: str | None = None
    session: str | None = None
    speaker: str | None = None
    shown: str | None = None
    explanation: list[Explanation] | None = None


class SearchResult(Model):
    mode: SkipValidation[Literal["hybrid", "keyword"]]
    hits: list[Hit]
    notice: str | None = None


class LeftOut(Model):
    id: str
    type: SkipValidation[Literal["memory", "turn"]]
    namespace: str
    content: str
    score: int | float
    relevance: int | float
    source: SkipValidation[Literal["keyword", "vector", "date", "context", "graph"]]
    at: str
    author: str | None = None
    uri: str | None = None
    abstract: str | None = None
    category: str | None = None
    tags: list[str] | None = None
    entities: list[str] | None = None
    importance: int | float | None = None
    status: SkipValidation[Literal["active", "superseded", "archived"]] | None = None
    entity: str | None = None
    conflicts: list[HitConflict] | None = None
    stale: list[Stale] | None = None
    ref: str | None = None
    session: str | None = None
    speaker: str | None = None
    shown: str | None = None
    explanation: list[Explanation] | None = None
    because: SkipValidation[Literal["floor", "had", "known", "repeat", "limit", "budget", "passed-over"]]
    repeats: str | None = None


class RecallResult(Model):
    mode: SkipValidation[Literal["hybrid", "keyword"]]
    hits: list[Hit]
    notice: str | None = None
    text: str
    tokens: int | float
    left_out: list[LeftOut] | None = None


class RecallFilesResult(Model):
    text: str
    tokens: int | float
    hits: list[Hit]
    files: list[str]


class Before(Model):
    id: str
    speaker: str | None
    at: str
    content: str
    author: str | None = None


class ReadTurnResult(Model):
    namespace: str
    session: str
    before: list[Before]
    turn: Before
    after: list[Before]


class TimelineResult(Model):
    memories: list[RestoreResult]
    anchor: str | None
    total: int | float


class Session(Model):
    id: str
    namespace: str
    agent: str
    principal: str
    status: SkipValidation[Literal["active", "ended", "transferred"]]
    intent: str | None
    summary: str | None
    working_state: str | None
    worktree: str | None
    branch: str | None
    parent: str | None
    host_session: str | None
    started_at: str
    ended_at: str | None


class ContextMemory(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    disputed: bool
    is_rule: bool | None = None


class ContextResult(Model):
    namespace: str
    handoff: Session | None
    active: list[Session]
    text: str
    tokens: int | float
    memories: list[ContextMemory]


class Rule(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    is_captured: bool
    sessions: int | float
    is_given: bool


class Pause(Model):
    until: str | None


class SilenceRule(Model):
    path: str | None = None
    """A folder or a glob. It covers all that is below"""
    remote: str | None = None
    """A remote or a glob, such as github.com/acme/*"""
    mode: SkipValidation[Literal["off", "sealed"]]


class Silence(Model):
    pause: Pause | None
    rules: list[SilenceRule]


class ListStandingRulesResult(Model):
    namespace: str
    rules: list[Rule]
    tokens: int | float
    budget: int | float
    silence: Silence | None
    server: str | None


class PrioritiseResult(Model):
    mode: SkipValidation[Literal["hybrid", "keyword"]]
    hits: list[Hit]
    tokens: int | float
    candidates: int | float
    repeats: int | float


class BrowseMemory(Model):
    id: str
    namespace: str
    abstract: str
    category: str
    tags: list[str]
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    pinned: bool
    at: str
    agent: str | None
    importance: int | float
    confidence: int | float
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    principal: str
    open_conflicts: int | float


class BrowseResult(Model):
    memories: list[BrowseMemory]
    total: int | float
    is_total_cut: bool
    next_offset: int | float | None


class ListMatchingMemory(Model):
    id: str
    namespace: str
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    pinned: bool
    principal: str


class ListMatchingResult(Model):
    memories: list[ListMatchingMemory]


class Turn(Model):
    id: str
    namespace: str
    session: str
    speaker: str | None
    content: str
    at: str


class BrowseTurnsResult(Model):
    turns: list[Turn]


class InspectMemoryTurn(Model):
    id: str
    session: str
    speaker: str | None
    at: str
    excerpt: str


class Change(Model):
    number: int | float
    batch: int | float
    at: str
    principal: str
    agent: str | None
    record_type: SkipValidation[Literal["namespace", "memory", "turn", "session", "link", "conflict", "alias"]]
    record_id: str
    action: SkipValidation[Literal["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"]]
    reason: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded", "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"]]
    undoes: int | float | None
    earlier_text: str | None = None
    is_undone: bool


class Chain(Model):
    id: str
    abstract: str
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    at: str


class InspectMemoryLink(Model):
    id: str
    source: str
    target: str
    type: SkipValidation[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes"]]
    reason: str | None
    weight: int | float
    automatic: bool
    created_at: str
    other: Chain | None = None


class InspectMemoryConflict(Model):
    id: str
    other: Chain


class Curve(Model):
    at: str
    strength: int | float


class Decay(Model):
    strength: int | float
    parts: list[Explanation]
    now: str
    curve: list[Curve]
    archive_below: int | float
    fades_at: str | None
    safeguard: SkipValidation[Literal["pinned", "standing", "vouched", "replaces"]] | None


class InspectMemoryResult(Model):
    memory: RestoreResult
    turns: list[InspectMemoryTurn]
    changes: list[Change]
    change_count: int | float
    chain: list[Chain]
    links: list[InspectMemoryLink]
    link_count: int | float
    conflicts: list[InspectMemoryConflict]
    decay: Decay | None
    stale: list[Stale]


class Refused(Model):
    id: str
    reason: str


class Write(Model):
    namespace: str
    batch: int | float


class ChangeManyResult(Model):
    changed: list[str]
    summaries: list[str]
    refused: list[Refused]
    writes: list[Write]


class PutItemsResult(Model):
    stored: int | float
    deleted: int | float


class Item(Model):
    id: str
    path: list[str]
    key: str
    value: dict[str, Any]
    created_at: str
    updated_at: str
    score: int | float | None = None


class GetItemResult(Model):
    item: Item | None


class SearchItemsResult(Model):
    items: list[Item]


class ListItemPathsResult(Model):
    paths: list[list[str]]


class Embedding(Model):
    hits: int | float
    misses: int | float
    hit_rate: int | float
    evictions: int | float
    entries: int | float
    bytes: int | float


class CacheStatsResult(Model):
    hits: int | float
    misses: int | float
    hit_rate: int | float
    evictions: int | float
    entries: int | float
    bytes: int | float
    embeddings: Embedding
    results: Embedding


class ClearCachesResult(Model):
    dropped: int | float


class WarmCacheResult(Model):
    warmed: int | float


class FillVectorsResult(Model):
    filled: int | float
    remaining: int | float


class EndActiveSessionResult(Model):
    session: Session | None


class ResumeSessionResult(Model):
    namespace: str
    handoff: Session | None
    active: list[Session]
    text: str


class ListSessionsResult(Model):
    sessions: list[Session]


class SessionChainResult(Model):
    namespace: str | None
    session: Session | None
    has_transcript: bool
    before: list[Session]
    after: list[Session]


class SessionCompliance(Model):
    total: int | float
    ended: int | float
    ended_by_host: int | float
    transferred: int | float
    orphaned: int | float
    running: int | float
    compliance_pct: int | float | None


class MemorySaveRate(Model):
    total_memories: int | float
    saved: int | float
    captured: int | float
    avg_per_session: int | float | None
    sessions_with_zero_saves: int | float
    zero_save_pct: int | float | None
    outside_sessions: int | float


class ContextLoadRate(Model):
    sessions_with_load: int | float
    total_sessions: int | float
    load_pct: int | float | None
    outside_sessions: int | float


class TransferSuccess(Model):
    transferred: int | float
    picked_up: int | float
    waiting: int | float
    pickup_pct: int | float | None
    median_pickup_minutes: int | float | None


class PerAgent(Model):
    agent: str
    session_compliance: SessionCompliance
    memory_save_rate: MemorySaveRate
    context_load_rate: ContextLoadRate
    transfer_success: TransferSuccess


class PerProject(Model):
    project: str
    session_compliance: SessionCompliance
    memory_save_rate: MemorySaveRate
    context_load_rate: ContextLoadRate
    transfer_success: TransferSuccess


class ComplianceLeftOut(Model):
    unobserved: int | float
    empty: int | float


class Truncated(Model):
    project: str
    since: str


class ComplianceResult(Model):
    window_days: int | float
    project: str | None
    session_compliance: SessionCompliance
    memory_save_rate: MemorySaveRate
    context_load_rate: ContextLoadRate
    transfer_success: TransferSuccess
    per_agent: list[PerAgent]
    per_project: list[PerProject]
    left_out: ComplianceLeftOut
    truncated: list[Truncated]


class CurrentProjectResult(Model):
    name: str | None
    server: str | None = None


class Project(Model):
    id: str
    name: str
    uri: str
    description: str | None
    stack: list[str]
    sealed: bool
    paths: list[str]
    remotes: list[str]
    memories: int | float
    turns: int | float
    last_active: str
    created_at: str
    updated_at: str


class ListProjectsResult(Model):
    projects: list[Project]


class HistoryChange(Model):
    number: int | float
    batch: int | float
    at: str
    principal: str
    agent: str | None
    record_type: SkipValidation[Literal["namespace", "memory", "turn", "session", "link", "conflict", "alias"]]
    record_id: str
    action: SkipValidation[Literal["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"]]
    reason: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded", "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"]]
    undoes: int | float | None
    content: str
    sources: list[str]


class HistoryResult(Model):
    id: str
    changes: list[HistoryChange]
    chain: list[RestoreResult]


class ListChangesChange(Model):
    number: int | float
    batch: int | float
    at: str
    principal: str
    agent: str | None
    record_type: SkipValidation[Literal["namespace", "memory", "turn", "session", "link", "conflict", "alias"]]
    record_id: str
    action: SkipValidation[Literal["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"]]
    reason: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded", "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"]]
    undoes: int | float | None
    abstract: str | None = None


class ListChangesResult(Model):
    changes: list[ListChangesChange]
    next: int | float | None


class Left(Model):
    id: str
    abstract: str
    reason: str


class UndoResult(Model):
    undone: list[ListChangesChange]
    left: list[Left]


class ListConflictsConflict(Model):
    id: str
    status: SkipValidation[Literal["open", "resolved", "lapsed"]]
    older: RestoreResult
    newer: RestoreResult
    ground: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded"]]
    resolution: SkipValidation[Literal["keep_newer", "keep_older", "keep_both", "merge", "manual"]] | None
    created_at: str
    resolved_at: str | None


class ListConflictsResult(Model):
    conflicts: list[ListConflictsConflict]


class Conflict(Model):
    id: str
    status: SkipValidation[Literal["open", "resolved", "lapsed"]]
    older: RestoreResult
    newer: RestoreResult
    ground: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded"]]
    resolution: SkipValidation[Literal["keep_newer", "keep_older", "keep_both", "merge", "manual"]] | None
    created_at: str
    resolved_at: str | None
    change: int | float
    redacted: Literal[True] | None = None


class ConflictStatsResult(Model):
    open: int | float
    resolved: int | float
    lapsed: int | float
    by_resolution: dict[str, int | float]


class Start(Model):
    text: str
    tokens: int | float
    is_with_prompt: bool


class ExplainPromptResult(Model):
    namespace: str
    folder: str | None
    is_teams: bool
    silence: Silence | None
    has_hook_run: bool | None
    start: Start | None
    mode: SkipValidation[Literal["hybrid", "keyword"]] | None
    text: str
    tokens: int | float
    budget: int | float
    usual_budget: int | float
    most_hits: int | float
    floor: int | float | None
    sees_machine: bool
    paused: bool
    given: list[Hit]
    left_out: list[LeftOut]


class SupersessionChange(Model):
    number: int | float
    batch: int | float
    at: str
    principal: str
    agent: str | None
    record_type: SkipValidation[Literal["namespace", "memory", "turn", "session", "link", "conflict", "alias"]]
    record_id: str
    action: SkipValidation[Literal["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"]]
    reason: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded", "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"]]
    undoes: int | float | None


class Supersession(Model):
    retired: RestoreResult
    replacement: RestoreResult
    change: SupersessionChange


class Flag(Model):
    kind: SkipValidation[Literal["corrected", "review", "uncertain"]]
    note: str | None = None


class Flagged(Model):
    memory: RestoreResult
    flags: list[Flag]


class ListForReviewResult(Model):
    supersessions: list[Supersession]
    days: int | float
    flagged: list[Flagged]


class CheckStaleMemory(Model):
    id: str
    uri: str
    namespace: str
    content: str
    overview: str
    abstract: str
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int | float
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    stale: list[Stale]


class CheckStaleResult(Model):
    memories: list[CheckStaleMemory]
    checked: int | float
    has_checkout: bool
    next: str | None


class Undo(Model):
    namespace: str
    change: int | float


class SettleReviewResult(Model):
    undo: list[Undo]
    redacted: Literal[True] | None = None


class ForgetManyMemory(Model):
    id: str
    abstract: str


class ForgetManyResult(Model):
    dry_run: bool
    namespace: str
    archived: int | float
    memories: list[ForgetManyMemory]


class Deleted(Model):
    memories: int | float
    turns: int | float
    sessions: int | float
    links: int | float
    conflicts: int | float


class Edited(Model):
    memories: int | float
    sessions: int | float
    links: int | float


class PurgeMemory(Model):
    id: str
    namespace: str
    fate: SkipValidation[Literal["deleted", "edited", "kept"]]
    abstract: str | None = None
    earlier_texts: int | float | None = None
    is_summary: bool | None = None


class PurgeTurn(Model):
    id: str
    session: str
    speaker: str | None
    abstract: str


class Trace(Model):
    ids: list[str]
    texts: list[str]
    host_sessions: list[str]


class Backup(Model):
    path: str
    created_at: str


class PurgeResult(Model):
    dry_run: bool
    namespace: str
    deleted: Deleted
    edited: Edited
    memories: list[PurgeMemory]
    refused: list[Refused] | None = None
    turns: list[PurgeTurn] | None = None
    traces: Trace | None = None
    backups: list[Backup]
    wiped: bool
    warnings: list[str]


class FindPurgedResult(Model):
    purged: list[bool]


class Entity(Model):
    name: str
    type: SkipValidation[Literal["person", "tool", "service", "file", "symbol", "name"]]
    aliases: list[str]
    mentions: int | float


class ListEntitiesResult(Model):
    entities: list[Entity]


class FindEntitiesEntity(Model):
    id: str
    name: str


class FindEntitiesResult(Model):
    entities: list[FindEntitiesEntity]


class AddAliasResult(Model):
    entity: str
    alias: str
    updated: int | float


class Node(Model):
    id: str
    kind: SkipValidation[Literal["memory", "entity"]]
    label: str
    depth: int | float


class Edge(Model):
    source: str
    target: str
    type: SkipValidation[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes", "mentions"]]
    weight: int | float


class Graph(Model):
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


class ListNeighboursResult(Model):
    nodes: list[Node]
    edges: list[Edge]
    truncated: bool
    total: int | float


class PageRankNode(Model):
    id: str
    kind: SkipValidation[Literal["memory", "entity"]]
    label: str
    rank: int | float


class PageRankResult(Model):
    nodes: list[PageRankNode]


class GiveFeedbackResult(Model):
    id: str
    applied: bool
    importance: int | float


class MostUseful(Model):
    id: str
    abstract: str
    usefulness: int | float


class FeedbackStatsResult(Model):
    total: int | float
    memories: int | float
    by_kind: dict[str, int | float]
    usefulness: int | float | None
    most_useful: list[MostUseful]
    least_useful: list[MostUseful]


class Fit(Model):
    mode: SkipValidation[Literal["hybrid", "keyword"]]
    queries: int | float
    needed: int | float
    adopted: bool
    default_score: int | float | None
    fitted_score: int | float | None
    weights: dict[str, int | float]


class LearnResult(Model):
    fits: list[Fit]


class Candidate(Model):
    id: str
    given: bool
    features: dict[str, int | float]


class Query(Model):
    id: str
    at: str
    query: str
    mode: SkipValidation[Literal["hybrid", "keyword"]]
    budget: int | float
    tokens: int | float
    candidates: list[Candidate]


class ExportQueriesResult(Model):
    queries: list[Query]


class DeleteQueriesResult(Model):
    deleted: int | float


class Adopted(Model):
    mode: SkipValidation[Literal["hybrid", "keyword"]]
    weights: dict[str, int | float]


class LearningStatusResult(Model):
    logs_queries: bool
    adopted: list[Adopted]


class BackfillResult(Model):
    enriched: int | float


class Merged(Model):
    kept: str
    folded: str


class Summary(Model):
    id: str | None
    content: str
    sources: list[str]


class ConsolidateResult(Model):
    due: bool
    new_memories: int | float
    last_run: str | None
    ran: bool
    merged: list[Merged]
    summaries: list[Summary]


class UpkeepResult(Model):
    enriched: int | float
    linked: int | float
    promoted: int | float
    archived: int | float
    merged: int | float
    retired: int | float
    disputed: int | float
    restored: int | float
    dismissed: int | float
    summarised: int | float
    weights_adopted: int | float
    queries_pruned: int | float
    turns_expired: int | float


class Problem(Model):
    kind: SkipValidation[Literal["truncated", "damaged", "invalid", "newer_format", "refused", "wrong_key", "missing_key", "not_encrypted"]]
    batch: str | None = None
    message: str


class Remote(Model):
    address: str
    synced_at: str | None
    error: str | None
    problems: list[Problem]


class Store(Model):
    engine: str
    location: str
    bytes: int | float


class Notice(Model):
    at: str
    message: str


class Server(Model):
    url: str
    principal: str | None
    contacted_at: str | None
    trouble: str | None
    waiting: dict[str, int | float]
    local: int | float
    notices: list[Notice]


class StatusResult(Model):
    namespace: str
    projects: int | float
    memories: int | float
    by_status: dict[str, int | float]
    by_category: dict[str, int | float]
    turns: int | float
    sessions: int | float
    active_sessions: int | float
    links: int | float
    open_conflicts: int | float
    embedder: str | None
    pending_vectors: int | float
    remotes: list[Remote] | None = None
    store: Store
    server: Server | None = None


class AutoLinkResult(Model):
    linked: int | float
    links: list[Link]


class MergeDuplicatesResult(Model):
    merged: list[Merged]


class Category(Model):
    name: str
    count: int | float


class Growth(Model):
    day: str
    added: int | float
    total: int | float


class Activity(Model):
    at: str
    principal: str
    agent: str | None
    record_type: SkipValidation[Literal["namespace", "memory", "turn", "session", "link", "conflict", "alias"]]
    record_id: str
    action: SkipValidation[Literal["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"]]
    reason: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded", "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"]]
    namespace: str
    text: str | None


class OverviewResult(Model):
    by_status: dict[str, int | float]
    pinned: int | float
    saved_this_week: int | float
    by_term: dict[str, int | float]
    categories: list[Category]
    emotions: list[Category]
    confidence: list[int | float]
    growth: list[Growth]
    sessions: int | float
    turns: int | float
    open_conflicts: int | float
    activity: list[Activity]


class LastCapture(Model):
    at: str
    turns: int | float
    memories: int | float


class Host(Model):
    host: SkipValidation[Literal["claude-code", "codex", "gemini", "opencode", "kilo", "qwen", "copilot", "pi", "openclaw", "cursor", "windsurf"]]
    status: SkipValidation[Literal["ok", "reduced", "error"]]
    has_hooks: bool
    fired_at: str | None
    event: str | None
    last_capture: LastCapture | None
    problems: list[str]


class MachineModel(Model):
    status: SkipValidation[Literal["ok", "reduced", "error"]]
    detail: str


class Sync(Model):
    status: SkipValidation[Literal["ok", "reduced", "error"]]
    detail: str
    address: str
    synced_at: str | None


class Today(Model):
    tokens: int | float
    cap: int | float | None


class Total(Model):
    day: str | None = None
    model: str | None = None
    purpose: SkipValidation[Literal["curation", "conflict", "summary", "bench"]] | None = None
    calls: int | float
    failures: int | float
    input_tokens: int | float
    output_tokens: int | float


class Llm(Model):
    model: str | None
    today: Today
    waiting: int | float
    trouble: str | None
    totals: list[Total]


class Machine(Model):
    verdict: SkipValidation[Literal["paused", "off", "broken", "not-set-up", "waiting", "reduced", "working"]]
    hosts: list[Host]
    problems: list[str]
    model: MachineModel
    sync: list[Sync]
    llm: Llm


class MachineHealthResult(Model):
    machine: Machine | None


class CensusResult(Model):
    memories: int | float
    by_type: dict[str, int | float]
    by_category: dict[str, int | float]
    entities: int | float
    by_entity_type: dict[str, int | float]


class RecordConversationMemory(Model):
    id: str
    namespace: str
    category: str
    content: str


class RecordConversationResult(Model):
    session: str
    turns: int | float
    memories: list[RecordConversationMemory]


class Transcript(Model):
    session: str
    namespace: str
    agent: str | None
    intent: str | None
    turns: int | float
    first_at: str
    last_at: str


class ListTranscriptsResult(Model):
    transcripts: list[Transcript]


class ReadTranscriptTurn(Model):
    id: str
    position: int | float
    ref: str
    speaker: str | None
    at: str
    content: str


class ReadTranscriptResult(Model):
    turns: list[ReadTranscriptTurn]
    next_offset: int | float | None
    first_offset: int | float


class Evidence(Model):
    text: str
    at: str
    session: str | None
    turn: str | None


class Preference(Model):
    id: str
    category: str
    description: str
    confidence: int | float
    frequency: int | float
    evidence: list[Evidence]
    last_updated: str


class Pattern(Model):
    id: str
    category: str
    description: str
    frequency: int | float
    last_seen: str
    evidence: list[Evidence]


class Workflow(Model):
    id: str
    description: str
    steps: list[str]
    frequency: int | float
    evidence: list[Evidence]


class History(Model):
    at: str
    action: str
    id: str
    description: str


class ProfileResult(Model):
    preferences: list[Preference]
    patterns: list[Pattern]
    workflows: list[Workflow]
    history: list[History]
    truncated: list[SkipValidation[Literal["preferences", "patterns", "workflows", "history"]]]
    version: int | float
    last_analyzed: str | None


class RemoveFromProfileResult(Model):
    description: str
    undo: Write


class ListTurnsTurn(Model):
    id: str
    namespace: str
    session: str
    speaker: str | None
    content: str
    at: str
    memories: list[str]


class ListTurnsResult(Model):
    turns: list[ListTurnsTurn]
    total: int | float


class DeleteTurnsResult(Model):
    deleted: int | float
    memories: list[str]


class HookActivityActivityTotal(Model):
    injections: int | float
    tokens: int | float
    memories: int | float
    rules: int | float
    passages: int | float
    prompts: int | float
    prompts_with_nothing: int | float


class Stored(Model):
    namespace: str
    status: SkipValidation[Literal["active", "superseded", "archived"]]


class InjectionMemoryStored(Model):
    namespace: str
    session: str
    is_handoff: bool


class InjectionMemory(Model):
    id: str
    abstract: str
    type: SkipValidation[Literal["rule", "turn"]] | None = None
    stored: Stored | InjectionMemoryStored | None


class Injection(Model):
    at: str
    host: SkipValidation[Literal["claude-code", "codex", "gemini", "opencode", "kilo", "qwen", "copilot", "pi", "openclaw", "cursor"]]
    key: str
    namespace: str
    event: str
    occasion: SkipValidation[Literal["start", "compaction", "subagent", "prompt", "fix", "file"]] | None
    tokens: int | float
    memories: list[InjectionMemory]
    text: str


class HookActivityActivity(Model):
    totals: HookActivityActivityTotal
    last_at: str | None
    injections: list[Injection]


class HookActivityResult(Model):
    activity: HookActivityActivity | None


class WrongResult(Model):
    retired: RestoreResult
    replacement: RestoreResult | None
    redacted: Literal[True] | None = None


class SuggestSharesResult(Model):
    namespace: str
    memories: list[RestoreResult]


class Grant(Model):
    principal: str
    permission: SkipValidation[Literal["read", "write"]]
    granted_by: str
    granted_at: str
    warning: str | None = None


class Namespace(Model):
    id: str
    name: str
    owner: str
    description: str | None
    access: SkipValidation[Literal["read", "write", "own"]]
    sealed: bool
    grants: list[Grant]
    notice: str | None = None
    created_at: str
    updated_at: str


class ListNamespacesResult(Model):
    namespaces: list[Namespace]


class Permissions(Model):
    namespace: str
    owner: str
    grants: list[Grant]
    notice: str | None = None


class JoinNamespaceResult(Model):
    namespace: str
    owner: str
    moved: int | float
    set_aside: str | None


class PublishResult(Model):
    memories: list[RestoreResult]
    dry_run: bool
    writes: list[Write]


class ListUnpublishedResult(Model):
    memories: list[RestoreResult]
    has_more: bool
    server: str | None


class ShareTranscriptResult(Model):
    session: str
    shared: bool
    turns: int | float


class CreateTokenResult(Model):
    id: str
    principal: str
    agent: str | None
    role: SkipValidation[Literal["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"]] | None
    read_only: bool
    admin: bool
    namespaces: list[str] | None
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    warning: str | None = None
    token: str


class Token(Model):
    id: str
    principal: str
    agent: str | None
    role: SkipValidation[Literal["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"]] | None
    read_only: bool
    admin: bool
    namespaces: list[str] | None
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    warning: str | None = None


class ListTokensResult(Model):
    tokens: list[Token]


class RevokeTokenResult(Model):
    id: str
    principal: str
    agent: str | None
    role: SkipValidation[Literal["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"]] | None
    read_only: bool
    admin: bool
    namespaces: list[str] | None
    created_at: str
    expires_at: str | None
    revoked_at: str | None


class WhoAmIResult(Model):
    principal: str
    agent: str | None
    admin: bool
    read_only: bool
    roles: list[SkipValidation[Literal["orchestrator", "planner", "executor", "researcher", "reviewer", "monitor"]]]
    namespaces: list[str] | None
    warning: str | None = None
    is_at_home: bool | None = None


class Repository(Model):
    remotes: list[str]
    root_commits: list[str]


class ListSyncNamespacesNamespace(Model):
    id: str
    name: str
    owner: str
    description: str | None
    access: SkipValidation[Literal["read", "write", "own"]]
    has_joined: bool
    is_shared: bool
    repository: Repository


class ListSyncNamespacesResult(Model):
    principal: str
    agent: str | None
    read_only: bool
    namespaces: list[ListSyncNamespacesNamespace]


class Version(Model):
    life: int
    stamps: dict[str, int | float]
    texts: list[str]
    despite: dict[str, int | float]


class Value(Model):
    id: str
    content: str
    overview: str | None
    abstract: str | None
    category: str
    type: SkipValidation[Literal["semantic", "episodic", "procedural", "emotional"]]
    tags: list[str]
    entities: list[str]
    entity: str | None
    importance: int | float
    confidence: int | float
    emotion: SkipValidation[Literal["joy", "pride", "frustration", "excitement", "concern", "relief", "curiosity", "satisfaction"]] | None
    metadata: dict[str, Any]
    visibility: SkipValidation[Literal["public", "team", "personal", "private", "system"]]
    pinned: bool
    status: SkipValidation[Literal["active", "superseded", "archived"]]
    superseded_by: str | None
    at: str
    valid_until: str | None
    created_at: str
    updated_at: str
    term: SkipValidation[Literal["short", "long"]]
    use_count: int
    last_used_at: str | None
    origin: SkipValidation[Literal["saved", "said", "agent", "inferred", "observed", "imported"]]
    principal: str
    agent: str | None
    session: str | None
    source_turn: str | None
    branch: str | None
    commit: str | None
    files: list[str]
    package: str | None
    sources: list[Source]
    imported_id: str | None
    slug: str
    stated: list[str]
    file_marks: dict[str, list[int | float]]
    helped: int
    failed: int
    novelty: int | float
    linked_with: str | None


class MemoryRecordHistory(Model):
    principal: str
    agent: str | None
    action: SkipValidation[Literal["added", "updated", "reinforced", "superseded", "archived", "restored", "pinned", "unpinned", "promoted", "ended", "resolved", "removed"]]
    reason: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded", "requested", "repeated", "resolution", "alias", "undo", "feedback", "similar", "enriched", "strong", "faded", "expired", "consolidated", "source-changed", "retention", "purged", "purged-private", "llm", "imported", "moved", "reviewed", "withheld", "scheduled", "rejudged", "handoff", "closed", "synced"]]
    at: str
    memory: Value | None = None


class MemoryRecord(Model):
    kind: Literal["memory"]
    key: str
    version: Version
    value: Value | None = None
    history: list[MemoryRecordHistory] | None = None


class SessionRecordValueTrace(Model):
    seen_at: str
    commands: list[str]
    drafted: bool


class SessionRecordValue(Model):
    id: str
    agent: str
    principal: str
    status: SkipValidation[Literal["active", "ended", "transferred"]]
    intent: str | None
    summary: str | None
    working_state: str | None
    worktree: str | None
    branch: str | None
    parent: str | None
    host_session: str | None
    started_at: str
    ended_at: str | None
    trace: SessionRecordValueTrace | None
    ending: SkipValidation[Literal["pending", "agent", "handoff", "host", "silence"]] | None
    handoff_state: SkipValidation[Literal["open", "taken", "cleared"]] | None


class SessionRecord(Model):
    kind: Literal["session"]
    key: str
    version: Version
    value: SessionRecordValue | None = None


class TurnRecordValue(Model):
    id: str
    session: str
    position: int
    ref: str
    speaker: str | None
    content: str
    at: str
    principal: str
    created_at: str
    shared: bool


class TurnRecord(Model):
    kind: Literal["turn"]
    key: str
    version: Version
    value: TurnRecordValue | None = None


class AliasRecordValue(Model):
    id: str
    alias: str
    entity: str


class AliasRecord(Model):
    kind: Literal["alias"]
    key: str
    version: Version
    value: AliasRecordValue | None = None


class LinkRecordValue(Model):
    id: str
    source: str
    target: str
    type: SkipValidation[Literal["related_to", "caused_by", "part_of", "preceded", "contradicts", "supports", "depends_on", "derived_from", "supersedes"]]
    reason: str | None
    weight: int | float
    automatic: bool
    created_at: str


class LinkRecord(Model):
    kind: Literal["link"]
    key: str
    version: Version
    value: LinkRecordValue | None = None


class ConflictRecordValue(Model):
    id: str
    older: str
    newer: str
    ground: SkipValidation[Literal["restated", "value-changed", "switched", "negated", "reversed", "reworded"]]
    resolution: SkipValidation[Literal["keep_newer", "keep_older", "keep_both", "merge", "manual"]] | None
    created_at: str
    resolved_at: str | None


class ConflictRecord(Model):
    kind: Literal["conflict"]
    key: str
    version: Version
    value: ConflictRecordValue | None = None


class TombstoneRecordValue(Model):
    hash: str
    kind: SkipValidation[Literal["memory", "talk", "id"]]


class TombstoneRecord(Model):
    kind: Literal["tombstone"]
    key: str
    version: Version
    value: TombstoneRecordValue | None = None


class PullChangesResult(Model):
    snapshot: SkipValidation[Literal["first", "access-changed", "restored"]] | None = None
    records: list[MemoryRecord | SessionRecord | TurnRecord | AliasRecord | LinkRecord | ConflictRecord | TombstoneRecord]
    withdrawn: list[str]
    cursor: str
    is_last: bool


class PushChangesRefused(Model):
    key: str
    code: SkipValidation[Literal["forbidden", "invalid", "limit", "clock", "purged"]]
    message: str


class PushChangesResult(Model):
    accepted: int | float
    refused: list[PushChangesRefused]
    cursor: str | None = None
