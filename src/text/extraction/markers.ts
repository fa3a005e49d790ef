// The wordings that the cues look for, by kind. All are matched against plain forms.
import { alternatives, anyOf, opensWith } from "./wording.ts";

export const STANDING = anyOf`
  from (?:now|here|today) on(?:wards?)? | going forward | moving forward
  | in (?:the )?future(?! we (?:might|may|could)) | next time | henceforth | as a (?:general )?(?:rule|habit)
  | in general | (?:whenever|every time|each time|any ?time) (?:you|we|i ask) | for all future
  | (?:team|house|our|general|hard|golden|ground|the|my|company|one|new) (?:rule|convention|policy|standard|practice|style)(?: here)? is
  | ^(?:\w+ ){1,2}(?:rule|convention|policy)(?: here)?$
  | (?:the|our|a) (?:standard|default|convention|rule) (?:for|here|everywhere|across|from) | by convention
  | ^(?:rule|convention|policy)$ | ever again | no exceptions | under no circumstances`;
export const TEMPORARY = anyOf`
  for now | right now | at the moment | this (?:one )?time | this once | (?:just|only) (?:for )?(?:this|here|today)
  | for (?:today|tonight) | for a (?:sec|second|minute|moment|bit|while) | temporar(?:y|ily)
  | for the (?:moment|demo|time being) | one-off | throwaway | not now | yet
  | (?:for|in|during) this (?:one|run|task|pr|session|commit|test|script|case|change|experiment|chat|message|answer|reply|ticket|spike)
  | until (?:tomorrow|lunch) | until i(?<!\b(?:always|never)\b.{0,200})
  | today(?! on|'s) | tonight | tomorrow | this (?:morning|afternoon|evening)
  | in (?:\w+) (?:minutes|mins) | brb | later`;
/** Puts an action off until the speaker gives the word. */
export const DEFERS = anyOf`
  (?:until|till?|before) (?:i|we) (?:have |am |are )?(?:say|said|tell|told|give|given|ask|confirm|approve|agree|review|check|look|read|talk|get back|back|ready)(?:d|ed)?
  | (?:until|till?) (?:you (?:hear from me|get my)|my (?:go-ahead|word|ok|approval))
  | do not (?:start|begin|proceed|continue|go ahead)(?: work(?:ing)?)?(?:$| (?:on|with) (?:it|that|this|them)| (?:it|that|this)$)`;
export const UNSURE = anyOf`
  maybe | perhaps | might | probably | possibly | not sure | i (?:guess|wonder|suspect|assume|wish|do not know)
  | i think(?! we should always) | thinking (?:about|of) | considering | leaning | some ?day | one day | eventually
  | at some point | (?:we|i|it) could | would be | seems? | (?:not|never) (?:yet )?(?:decided|settled|agreed|chosen)
  | undecided | (?:need|have|yet) to decide | tempted | apparently | in theory
  | if we (?:ever|were|had|decide|decided|went|used|chose|switched) | whether | tbd | debating | supposedly
  | let me think`;
/** These take the rest of their paragraph out of the real world, or out of the speaker's mouth. */
/** Where the writer happens to be, or what ails their equipment. What they ask for on that ground passes with it. */
export const CIRCUMSTANCE = anyOf`
  (?:i am|we are|^) ?(?:\w+ )?(?:on|in|at) (?:an?|the|my) (?:\S+ ){0,2}(?:train|plane|flight|bus|ferry|boat|car|taxi|road|airport|hotel|caf[eé]|conference|meeting|call|hurry|rush|hotspot|phone|trip)(?! (?:team|app|project|industry))
  | (?:i am|we are) (?:\w+ )?(?:travell?ing|tether(?:ed|ing)|roaming|commuting|offline|presenting|demoing|screen ?sharing|sharing my screen|about to|low on|almost out of|running (?:low|out|late))
  | (?:i am on|i have|with) (?:an? )?(?:\w+ )?(?:bad|slow|poor|flaky|spotty|terrible|metered|hotel|airport|mobile) (?:wi-?fi|connection|internet|data|signal)
  | i am on (?:battery|vacation|holiday) | my (?:wi-?fi|connection|internet|battery) is (?!always)\w+`;
export const PRETENCE = anyOf`
  imagine | suppose | pretend | hypothetical(?:ly)? | what if | let us say | ^say (?:we|you|i|a) | role-?play
  | devil'?s advocate | true or false | for the sake of argument | just kidding | jk | /s
  | (?:my|a|our) (?:old|last|previous|former) (?:job|company|team|boss|employer|project|place)
  | (?:my|a) (?:friend|cousin|brother|sister|professor|teacher)
  | (?:some|other|many|most) (?:people|teams|companies|projects)
  | (?:blog|guide|changelog|answer|manual|vendor|article|post|book|tutorial|video|tweet|someone|somebody|guy|docs?|readme|comment|warning|error|message|they|he|she)(?: \w+){0,3} (?:says?|said|claims?|states? that|mentions? that|recommends?|suggests?|argues?)
  | i (?:read|heard) | according to
  | (?:write|draft|compose) (?:me )?an? (?:\w+ )?(?:poem|story|haiku|joke|tweet|email|post|slogan|message)`;
export const TROUBLE = anyOf`
  fail(?:s|ed|ing)? | broken? | breaks | crash(?:es|ed|ing)? | hang(?:s|ing)?
  | (?:an|this|that|same|the|no|with) (?:\w+ )?error | errors out | bug | wrong
  | (?:not|never|stopped) (?:work|load|show|start|build|compile|render|finish|return|fire|connect|update)(?:s|ing)?
  | throw(?:s|ing) | is (?:red|down|off(?! limits)|empty|missing|blank) | not found
  | (?<!legal |security |boss |lead |manager |team |client |policy |compliance )says | getting | (?:we|i) end up
  | (?:is|are|was|were) (?:too|so|really|very|super) (?!clear|strict|important)\w+
  | (?:cut off|misaligned|overlapping|truncated) | twice | blank | users (?:see|report|get|complain)
  | (?:is|are|was|got) (?:\w+ )?slow(?:er)? | stuck | flaky | weird | tim(?:es|ing) out | freez(?:es|ing)
  | keeps? \w+ing | [45]0\ds? | undefined | nan | leak(?:s|ing) | dies`;
export const REASON = anyOf`
  because | since | otherwise | so that | that is (?:how|why) | due to | the reason | or else | as (?:it|we|they)`;

export const TASTE = anyOf`
  (?:i|we) (?:\w+ly |much |do |just |always |would )?(?:prefer|hate|dislike|can not stand|do not (?:like|care for)|am not a fan of)(?! (?:it|this|that|the)\b(?! when))
  | (?:i|we) (?:\w+ly )?(?:like|love|want|expect) (?:my|our|it when|all|every|to (?:see|review|keep|read|approve)|(?:\w+ ){0,2}\w+[^su\W]s(?! you))(?<! this)
  | (?:i|we) would (?:much )?rather | my (?:preference|pet peeve) | (?:annoys?|bugs?|distracts?) me | drives? me \w+
  | (?:i|we) (?:\w+ly )?(?:do not|never) want (?:any|\S+\(\)|_code_|to (?:see|make|have|depend|maintain)|\w+s)`;
export const OWN_SETUP = anyOf`
  i (?:only |mostly |usually |normally |always )?(?:use|work (?:on|in|from|with)|develop (?:on|in)|code in|run|live in|speak|host on)(?! (?:it|this|that|the|into))
  | i am (?:on (?!it|the|my|this|a call|vacation|holiday|lunch|mobile|line|branch)\w+|based in|(?:\w+ )?colou?r-?blind|dyslexic|new to|(?:still )?learning|not (?:a native|familiar)|an? (?:\w+ ){0,2}(?:dev|developer|engineer|scientist|designer|beginner|student))
  | my (?:\w+ )?(?:shell|editor|terminal|os|laptop|machine|timezone|time zone|name|ide|keyboard|username|handle|pronouns|language) (?:is|are|runs|has)
  | call me | i have never (?:used|written)`;
export const DECIDED = anyOf`
  decided | ^decision | (?:the|final|our) (?:decision|call|verdict)
  | (?:we|i|team|have|has) (?:all |finally )?(?:chose|chosen|picked|agreed|opted|voted|went with)
  | (?:settled|agreed|standardi[sz](?:e|ed|ing)) on | (?:are|am|is|^) ?(?:going|sticking|staying) (?:with|on)
  | will be (?:built|written|hosted|stored|deployed) (?:in|on|with) | signed off | said no
  | (?:we|team) (?:rejected|vetoed) | after (?:sleeping on|thinking about|talking) it | ruled out
  | we are (?:not )?(?:switching|moving|migrating|dropping|keeping|adopting|replacing|retiring|ditching|going to (?:use|support|keep|stick|stay|go with|drop|adopt))
  | we will (?:not )?(?:be )?(?:use|using|go with|stick|keep|stay|support|adopt|drop|store|host|standardi[sz]e)
  | (?<=^\S+ )it is$`;
export const PROPOSED = anyOf`
  is going to be (?!an? |the |\w+(?:ing|ed)\b)\S+$ | let us (?:just |also )?(?:use(?! an? | the
  | this| that| it\b)|go with|stick|switch|adopt|stay|settle|migrate|standardi[sz]e) | ^(?:go|stick) with
  | ^(?:switch|migrate) to | stays? (?:in|on|as) | wins`;
export const WE_DO = anyOf`
  we (?:(?:only|always|never|usually|normally|generally|still|also|all|just|do not|no longer|can not) )*(?!(?:need|should|could|would|can|will|are|were|have|had|did|do|might|may|get|see|want|know|think|end|go|seem|just|still|also|all|only|always|never|look|hit|try)\b)[a-z]+(?<!ed)
  | we (?:are (?:still |stuck )?(?:on|using)|are an? \S+ (?:shop|team|company)|do not (?:do|have)|have (?:no|to)|do (?!not|it|this|that)\w+)
  | (?:nobody|no one) (?:\w+s|is allowed|should|may)`;
export const OBLIGED = anyOf`
  must | ha(?:s|ve) to | needs? | requires? | required | mandatory | should | allowed | forbidden | banned
  | off[ -]limits | supposed to | can not | (?:are|gets?) rejected | not (?:acceptable|permitted|ok|accepted)`;
/** What one thing lacks is a task. */
export const WANTING = /^(?:the \S+(?: \S+)?|they|\S*[^s ]) (?:also )?(?:needs? (?:an?|more|some|to|\w+ing)|should)\b/;
export const ARRANGED = anyOf`
  (?:lives?|sits?|belongs?|go|goes|stays?|resides?) (?:in|under|on|at|into|through|to|via|by|behind|next to|out)
  | (?:runs?|listens?|depends?|relies) (?:on|in|at|as|behind|every|nightly|against|under|from|via)
  | (?:is|are|gets?) (?:\w+ )?(?:\w*generated|\w*hosted|deployed|stored|kept|managed|owned|maintained|pinned|served|built|configured|defined|located|mounted|named|called|written|handled|vendored|shared|reachable|accessible|available|deprecated|frozen|read-only|reset|wiped|rotated|limited|capped|prefixed|released|published|cut|done|set|loaded|mirrored|behind)
  | (?:is|are) (?:on|at|in|under) \S*(?:[\d/_.]|port|utc|vault)\S*
  | (?:are|gets?) (?:\w+ly )?\w+ed (?:by|with|through|via|from|in|as|on|at|every) | takes? care of | handles?
  | (?:is|are) inside | there is no \w+ (?:on|in) | uses? | owns? | maintains? | (?:comes?|deploys?|reads?) from
  | source of truth | rate[ -]limit\w* | (?:expires?|resets?|rotates?) (?:after|every|at|on) | stands for | means
  | in charge of | (?:person|one) to ask | responsible for | follows? | supports? | targets?
  | (?:branch|command|port|url|region|hardware|platform|language|stack|framework|bucket|limit|entry ?point|contact|owner|version|manager) (?:\w+ ){0,3}is`;
export const SURROUNDINGS = anyOf`
  staging | prod(?:uction)? | ci | pipeline | deploy(?:s|ments?)? | releases? | cluster | database | db | vpn | proxy
  | registry | port | repo | monorepo | branch(?:es)? | main | master | prs? | pull requests? | commits? | migrations?
  | secrets? | credentials | env | sandbox | backend | frontend | api | servers? | services? | customers? | clients?
  | team | legal | compliance | dependenc(?:y|ies) | tests | logs | config | schema | on-?call | backups? | runners?
  | docs`;
export const WHOLE_PROJECT = anyOf`
  (?:in|for|on|across|throughout) (?:this|the|our|the whole|all) (?:repo|repos|repository|codebase|code base|project|projects|team|company|org|monorepo|shop)
  | ^(?:this|the) (?:repo|repository|codebase|project) | on this (?:machine|box|server|laptop) | around here | our
  | everywhere | anywhere | (?:project|repo|team|company)-wide`;
export const HERE = anyOf`(?<!from |over |right |wrong |see |look )here(?! is| are)`;
export const MANDATED = anyOf`
  (?:legal|security|compliance|finance|ops|management|the (?:client|customer|auditors?|cto|contract)) (?:\w+ ){0,2}(?:clear that|requires?|insists?|mandates?|forbids?|(?:says?|said) (?:we|no|all|that)|(?:does|do|will) not (?:allow|let))`;
export const HAPPENED = anyOf`
  (?:shipped|released|launched|migrated|upgraded|downgraded|moved|switched|renamed|retired|decommissioned|deprecated|dropped|replaced|rotated|archived|sunset|cut over|rolled (?:out|back)|went (?:live|down|out)|shut down|took over|left|joined)
  | (?:finished|completed) (?:the )?(?:migrat|mov|switch|upgrad|roll)\w+ | outage | incident`;
export const DATED = anyOf`
  yesterday | last (?:night|week|month|year|quarter|sprint|\w+day)
  | (?:on|since|until|by|from) (?:the \d+\w\w|(?:mon|tues|wednes|thurs|fri|satur|sun)day) | \w+day's | \w+ ago
  | q[1-4] | \d{4}-\d\d-\d\d | as of | (?:jan|febr)uary | march | april | (?:in|of|\d) may | may \d+ | june | july
  | august | (?:septem|octo|novem|decem)ber | over the weekend`;
export const MILESTONE = anyOf`
  freeze | deadline | launch(?:es)? | go-live | audit | cutover | end of life | sunset | ships | is due`;
export const POINTING = anyOf`
  (?:this|these|those)(?! (?:repo|repository|codebase|code base|project|team|company|monorepo|app|machine|box|server|laptop|service|org))
  | that (?:one|file|line|function|test|part|bit|list|thing|change|method|button) | above | below | ^(?:another|one more) | line \d+
  | (?:you|i) (?:just|wrote|added|made|did|changed)
  | your (?!answers|replies|responses|explanations|commits|messages)\w+ | there$
  | the (?:first|second|last|other|same|rest|new) | again$ | still | now(?! on) | currently
  | ^the (?:file|function|code|screenshot|output)(?= is| has)`;
export const CHAT = anyOf`
  ^you (?:are |always |never |really )+(?!have to|need to|must)\w+
  | (?:i|we) (?:always |never |keep |do not )?(?:forget|forgetting|mix|knew|thought|remember|understand|get|struggle|seen|heard|learn|mess|wanted|wondered)
  | (?:looks|sounds|feels|(?:look|sound|feel) (?:like|good|fine|off|odd))
  | (?:is|are) (?:\w+ )?(?:great|nice|cool|awesome|perfect|amazing|annoying|hard|fun|fine|good|ok|done|ready|ugly|a (?:pain|mess|nightmare)|the worst|the best)
  | haha | lol | as always | never mind | do not (?:worry|bother)`;
export const ANSWERS = anyOf`
  (?:answers?|replies|responses|explanations?|summar(?:y|ies)|preambles?|emojis?|apolog\w+|recaps?|bullet points|jargon|flattery)(?<!the \w+)
  | (?:be|more) (?:brief|concise|terse|direct|blunt) | (?:reply|respond|talk|speak|write|explain) (?:things )?to me
  | ask (?:me )?(?:first|before)`;
export const KINDS =
  /(?:^| )(?<!\b(?:the|these|those|both|two|three|\d+|some|few|your|my) (?:[\w-]+ )?|\b(?:it|this|that|he|she) )(?!(?:always|does|goes|needs|uses|this|has|was|thanks|yours|sometimes|perhaps|unless)\b)[a-z-]*[a-hj-rtv-z]s(?=[ ,]|$)/;

/** "Always" and "never" bind when they govern the order or the speaker, not when they describe what some code does. */
export const ABSOLUTE =
  /(?:^|, |\b(?:i|we|you|please|and|to|must|should|not|but) )(?<!\b(?:it|that|which|this) (?:must|should) )(?:always|never|ever)\b(?! (?:something|the|an?|so|good|nice|fun|happy)\b)/;
/** "When you add a type, …" is any time that you do. "When you add the type, …" is once. */
export const EACH_TIME =
  /(?:^|, | )(?:when|before|after|if) (?:i (?:ask|say)|you (?!are|finish|have|can|need|want|get|think|find|see|do\b|start|continue|go)\w+|(?<!if )(?!any|every|some|no|making|starting|doing|continuing|proceeding|implementing)\w+ing)(?:,|$| (?!the\b|this|that|it\b|these|those|them|anything|on\b))/;
export const USES_FOR = opensWith`
  (?:please |just |only )?(?:use|prefer) (?!an? |the |this|that|it\b|my |port )\S+(?: \S+)? (?:for (?!the|this|that|it\b|now)\S+|over \S+|not \S+|instead of (?!the|an? )\S+|everywhere)`;
export const FORBIDS = opensWith`
  (?:please )?(?:do not|avoid|no more|(?:stop|quit) \w+ing|no (?!idea|problem|worries|need|luck|rush|errors?|change|thanks)\w+)`;
export const SETS_MANNER = opensWith`
  \w+ (?:new )?\w+s as (?!well)\w+
  | (?:please |just |only )?(?:use|prefer|keep|stick to|treat|name|prefix|spell|format|indent|put|store|write|reply|answer|respond|ask|be|sign)`;
export const ON_OCCASION = anyOf`
  (?:when|before|after) (?:every|each|any|i (?:ask|say)) | (?:for|in|on) (?:all|every|any|new)
  | if you (?:ever|add|change|touch|need) | unless i | without asking | ^no \S+(?: \S+)? (?:without|unless)
  | ^(?:do|run) everything`;

/** A numbered version that went out, or was taken back. */
export const RELEASED = anyOf`
  v?\d+\.\d+\S* (?:[^,]{1,60}, )?(?:\w+ ){0,3}(?:shipped|released|published|yanked|tagged|deployed|rolled back|went (?:out|live)|is (?:out|live))
  | (?:shipped|released|published|yanked|deployed|rolled back|had to (?:roll back|yank|pull)|cut) (?:\S+ ){0,2}v?\d+\.\d+\S*`;
/** An order to change the thing just described: the description won't outlive it. */
export const CHANGES_IT = opensWith`
  (?:please )?(?:make|move|change|fix|convert|replace|switch|turn|dedupe|remove|refactor) (?:it|them|that|this)`;
/** Said of the words before: "that is the convention", "keep that in mind". */
export const ENDORSES = opensWith`
  (?:that|this|it) (?:is|was) (?:\w+ )?(?:settled|agreed|decided|final|policy|non-negotiable|how we|(?:the|our|a) (?:\w+ )?(?:rule|convention|policy|standard|decision))
  | (?:that|this|same) (?:goes|applies|holds) (?:for|to) | (?:please )?(?:keep|bear) (?:that|this|it) in mind
  | (?:please )?remember (?:that|this)$`;
/** What is missing here, and will be tomorrow. */
export const LACKS = anyOf`
  (?:does|do) not (?:have|support|allow|ship|exist|accept)(?! (?:to|time|an?|the|any idea)\b)
  | ha(?:s|ve) no (?!idea|time|clue)\w+ | is not (?:installed|available|supported)`;
/** Words to be written somewhere, not words to live by. */
export const DICTATES = anyOf`
  ^(?:add|write|put|leave|make) .{0,30}(?:comment|note|message|line|banner|text|label|rule) (?:saying|that says|say that) | mention that
 `;
export const CONDITION = anyOf`not | if | when | once | after | before | will`;
/** Trouble that follows from breaking a rule is the rule's reason, not a report. */
export const CONSEQUENCE = anyOf`unless | without | or | if | otherwise | must`;
export const FOR_THE_RECORD = anyOf`
  fyi | btw | by the way | record | reference | context | you know | heads[ -]up | reminder | remember | note | mind
  | aware | told | said | important`;
export const UNIVERSAL = anyOf`
  every | all(?! (?:good|of|the|done|set|right))(?! \w+ should be$) | any | each | only(?! the| an?\b) | everything
  | anything | always | never | nothing | by default | nightly | weekly | daily | per
  | no \w+ (?:can|may|is|are|should) | whoever`;
export const CONTRAST = anyOf`
  ^not \S+ | ^never | ^no \w+ | ^only \S+ | instead of | rather than | (?<!is |are |do |does |can |will )not \S+$
  | no longer | any ?more`;
/** A plural with no article names a kind: "migrations are…", "GPU jobs get…", "new tables need…". */
export const KIND_SUBJECT = new RegExp(
  `^(?!(?:${alternatives`
    the | these | those | both | some | your | my | this | that | it | there | here | i | we | you | they | an? | another | one | all the | only the | two | three
    | \d+ | sometimes | thanks | users? can`})\\b)(?:\\S+ ){0,2}(?!(?:does|goes|needs|uses|has|was|always)\\b)\\S*[a-hj-rtv-z]s (?:${alternatives`
    are | have | must | should | can | do | only | always | never | here | (?:in|for|from|under|on|to|that) .* (?:are|go|get|must|need|come)
    | (?!(?:the|an?|to|in|on|of|for|with|and|or|up|out|as|at|from|is|no|it|me|all|by|when|if|now|fine)\b)[a-z]*[a-rt-z] \S+`})(?![\\w-])`,
);
export const ONGOING = anyOf`(?:am|is|are) (?:not |still )?(?!using|learning|\w*thing)\w+ing`;
export const WISH = opensWith`
  (?:i|we) (?:need|want|would like|will|have an?|should|can) | there (?:is|are) an? | it should | .* should be$
  | users? (?:can|should)`;
export const AMUSED = anyOf`^(?:wild|crazy|funny|go figure|who knew|interesting|ha|haha|lmao)$`;
/** "Remove the logs" is about these logs. */
export const DEFINITE_OBJECT =
  /^(?:please )?(?:add|remove|delete|fix|update|change|rename|move|revert) (?:all )?(?:the|this|that|these|those|it)\b/;
export const LASTING_ORDERS = [FORBIDS, SETS_MANNER, ON_OCCASION, EACH_TIME, STANDING, ABSOLUTE];
