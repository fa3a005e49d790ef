// The few wordings that extraction knows by heart. All are matched against plain forms.
import { anyOf, opensWith, words } from "./wording.ts";

const TASK_VERBS = words`
  add analy[sz]e compare complete configure confirm continue convert create describe explain finish fix generate
  implement investigate refactor remove rename replace tell unify update(?!_from) validate verify walk`;
/** These may as well be nouns: "commit messages are short". */
const VERBS_OR_NOUNS = words`
  change check clean commit debug delete deploy document find get install look make mark merge move push read review run set
  show sort split start test try upgrade`;
const TASK_VERBS_ABROAD = words`
  erstelle? füge? prüfe? behebe? lösche? verschiebe? implementiere? añade crea arregla revisa ejecuta mueve borra dodaj utwórz
  stwórz* napraw popraw sprawdź uruchom usuń przenieś zrób przygotuj dokończ wygeneruj zapisz добавь создай исправь проверь
  запусти удали перенеси сделай ajoute crée corrige vérifie lance supprime cria adiciona`;
const ASKS =
  "(?:(?:please|now|then|just|let us|(?:can|could) you|go ahead and|help me|we need to|bitte|ahora|teraz|теперь) )";
const OBJECT = " (?:the|an?|this|that|these|those|it|them|their|all|any|our|my|me|if|up|for|to|@\\S+|_code_)(?!\\w)";
/** An order to do one thing, as against one that sets a manner. */
const TASK = new RegExp(
  [
    `^${ASKS}*(?:${TASK_VERBS.source}|${TASK_VERBS_ABROAD.source})`,
    `^${ASKS}+(?:${VERBS_OR_NOUNS.source})(?! sure)`,
    `^(?:${VERBS_OR_NOUNS.source})${OBJECT}`,
  ].join("|"),
  "u",
);

/** Each is one feature of the classifier, so that what it learns in one language carries over to the others. */
export const CUES = {
  standing: words`
    from_(?:now|here)_on going_forward in_(?:the_)?future next_time in_general whenever (?:every|each|any)_time rule
    convention policy standard standardi[sz]* as_(?:much|far)_as_possible wherever ab_jetzt in_zukunft künftig a_partir_de_ahora od_teraz
    впредь отныне в_дальнейшем désormais daqui_pra_frente d'ora_in_poi 以后 今后 每次 一律 统一 今後 これから 毎回 統一 ルール 앞으로 다음부터 매번`,
  absolute: words`
    always never ever no_matter_what immer nie niemals siempre nunca jamás zawsze nigdy всегда никогда toujours jamais sempre
    mai asla her_zaman завжди ніколи altijd nooit 永远 始终 必须 禁止 绝不 常に 必ず 絶対 항상 절대 꼭 반드시`,
  universal: words`
    all every each any anything everything everywhere anywhere only throughout across alle jede* überall tod[oa]s cada
    wszystk* każd* все кажд* везде tous toutes chaque tutt[ie] 所有 每个 都 只能 すべて 全て しか 모든`,
  taste: words`
    prefer* i_(?:do_not_|really_)?(?:like|love|hate|dislike) rather not_a_fan i_do_not_want avoid favou?rite bevorzuge mag
    prefiero gustan? wolę lubię предпочитаю люблю préfère aime gosto prefiro 喜欢 讨厌 好き 好み 嫌い 선호 싫어 좋아해`,
  again: words`
    i_(?:already_)?(?:told_you|tell_you|said) you_keep you_forg[eo]t (?:can|could)_we_not (?<!to_)stop_\p{L}+ing how_many_times hör_auf gesagt deja_de te_dije olvid*
    przestań mówiłem zapomnia* хватит говорил* arrête déjà_dit para_de smettila 别再 说过 都说了 又忘 言ったはず 했잖아 wie_oft cuántas_veces ile_razy сколько_раз やめて 何度も 그만`,
  remember: words`
    remember (?:keep|bear)_in_mind for_(?:the_record|future_reference) fyi btw heads_up note_that merk_dir denk_daran recuerda
    (?:za)?pamiętaj запомни помни retiens lembre* ricorda 记住 記住 覚えて 기억해`,
  decided: words`
    decided decision chose chosen picked agreed settled (?:go|going|went|stick|sticking|stay|staying)_(?:with|on) entschieden
    decidi* deciso zdecydow* решили вирішили choisi décidé 决定 決め ことにし 기로`,
  contrast: words`
    instead_of rather_than ,_not over statt anstatt en_vez_de en_lugar_de zamiast а_не вместо au_lieu_de em_vez invece
    而不是 不要用 じゃなく ではなく 말고 대신`,
  negation: words`
    not no never nobody nothing stop avoid hate dislike without nicht kein* nie niemals nunca ni nigdy не нет никогда pas jamais não non
    不 别 禁止 ない ません 지_?마 말고 않`,
  reason: words`because since otherwise so_that weil sonst porque bo ponieważ потому иначе parce perché 因为 否则 ので から 때문`,
  project: words`
    (?:this|the|our|whole)_(?:repo|repository|codebase|project|team|company|monorepo) our here we wir unser* nuestr* nasz*
    мы наш* proyecto projekt* проект* projet projeto 我们 项目 プロジェクト 프로젝트 우리`,
  passing: words`
    for_now right_now at_the_moment this_(?:time|once) (?:for|in)_this_(?:one|run|task|case|commit|test|script) yet today
    tonight tomorrow tmrw for_a_(?:sec|second|minute|moment|bit) temporar* just noch erstmal heute todavía aún por_ahora
    na_razie dziś пока сегодня этот_раз l'instant por_enquanto per_ora 先 这次 暂时 今天 まだ 今回 今日 아직 이번 일단`,
  pointing: words`
    this these those that_one above below still now again dies* hier est[ea] es[ea] ten tego эт[оау]т? ce cette esse quest[oa]
    这个 这里 还是 この その ここ 이_ 그_`,
  unsure: words`
    maybe perhaps might probably not_sure i_(?:guess|think|wonder|thought|assume) seems? looks_like thinking wondering
    could would_be apparently vielleicht quizá* może chyba может наверное peut-être talvez forse 也许 可能 かも 아마`,
  trouble: words`
    fail* broken? crash* hangs? errors? bug wrong not_work* blank missing stuck slow flaky weird dies fehler funktioniert_nicht no_funciona nie_działa не_работает falla błąd
    błęd* ошибк* падает erreur erro errore 错误 报错 失败 エラー 失敗 오류 실패`,
  later: words`(?:todo|note)(?:_for)?_later backlog known_issue`,
  request: words`(?:can|could|would)_you let_us i_(?:want|need|would_like) kannst_du puedes czy_możesz 帮我`,
  obliged: words`
    must ha(?:s|ve)_to requires? allowed belongs? muss müssen gehört deben? mus(?:i|zą) должн* doit doivent 必须 应该 べき 해야`,
  required: opensWith`(?:every|each) (?!time)(?:\S+ ){1,8}(?:needs|must|has to|requires)`,
  arranged: anyOf`
    (?:lives?|go|goes|stays?|runs?|listens?) (?:in|under|on|at|through|to|behind) | owns | uses | is on \d+
    | (?:is|are) (?:\w+ )?(?:generated|hosted|deployed|stored|kept|managed|pinned|served|reachable|named)`,
  outright: anyOf`(?:^|^please |^we |should |must )(?:never|always)(?! mind| seen| heard| the)`,
  own: opensWith`my (?:\w+ )?(?:shell|editor|ide|terminal|os|name|time ?zone|\w+day) is | i (?:only )?(?:use|work|live|speak) | i am allergic`,
  solved: words`
    turn(?:s|ed)_out root_cause (?:cause|culprit|fix)_(?:is|was) (?:fixed|solved)_(?:it|them|the|by) caused_by lag_am se_arregló
    okazało_się оказалось 原来是 解决了 原因は 원인은`,
  progress: anyOf`i (?:am|was) (?:\w+ )?\w+ing | i (?:have |just |already )+\w+ | i (?:went|ran|got|tried|meant|see) | feel free`,
  task: TASK,
  verbFirst: new RegExp(`^(?:${VERBS_OR_NOUNS.source})`, "u"),
};

/** An order to build something. What follows it most likely describes that thing. */
export const COMMISSIONS = opensWith`
  (?:please |can you |let us |now )*(?:add | create | build | implement | write | make | generate | design | refactor | rewrite)
  | (?:i|we) (?:need|want|would like) (?:an?|to (?:add|build|create|make)) | requirements | acceptance criteria | task`;
/** These take the rest of their line out of the real world, or out of the speaker's mouth. */
export const PRETENCE = anyOf`
  imagine | suppose | pretend | hypothetical(?:ly)? | what if | let us say | role-?play | devil'?s advocate
  | for the sake of argument | (?:my|a|our) (?:old|last|previous|former) (?:job|company|team|boss|employer)
  | (?:blog|guide|article|post|book|tutorial|video|someone|somebody|guy|docs?|friend|he|she)(?: \w+){0,3} (?:says?|said|claims?|recommends?)
  | i (?:read|heard) (?:that|somewhere|online|about|an?|on|in) | according to`;
export const TAKES_BACK = anyOf`scratch that | (?<!i |we |not |always )forget (?:it|that|i said) | ignore that | just kidding | jk | on second thoughts?`;
/** Puts the task in hand off until the speaker gives the word. */
const DEFERS = anyOf`(?:until|till?|before) (?:i|we) (?:have |am |are )?(?:say|tell|give|confirm|approve|review|check|look|fix|back|ready)(?:d|ed)?`;
/** Where the writer happens to be, or what ails their equipment. */
const CIRCUMSTANCE = anyOf`
  (?:i am|we are|^) ?(?:\w+ )?(?:on|in|at) (?:an?|the|my) (?:\S+ ){0,2}(?:train|plane|flight|bus|car|road|airport|hotel|caf[eé]|conference|meeting|call|hurry|rush|hotspot|phone)(?! (?:team|app|project))
  | (?:i am|we are) (?:\w+ )?(?:travell?ing|tether(?:ed|ing)|offline|presenting|demoing|about to|low on|on battery|on vacation)
  | (?:bad|slow|flaky|spotty|metered|hotel) (?:wi-?fi|connection|internet)`;
const RECURS = anyOf`when(?:ever)? (?:i|we) | often | usually | a lot | (?:am|are) always | every (?:day|week)`;

const FOR_NOW = anyOf`
  do not (?:write|change|run|edit) (?:any )?(?:code|anything|files|commands)(?=\W*$| or) | yet | for now | this (?:time|once) | for the moment`;
/** The person's next step, or what one function is to do. */
const NEXT_STEP = opensWith`i am (?:going|about) to | \w+\(\) should`;
const OCCASION = anyOf`when(?:ever)? | before | first | unless | (?:this|the whole) (?:repo|project|codebase)`;

/** "Do not start until I say so" and "fix the tests" end with their task. "Never merge until I say so" does not. */
export function isOneOff(plain: string): boolean {
  const [order = ""] = plain.split(/ \(| so /);
  if (
    [CUES.absolute, CUES.standing, CUES.again].some((cue) => cue.test(order)) &&
    !/^c\w+ you (?!always|never|stop)/.test(plain)
  )
    return false;
  return (
    DEFERS.test(plain) ||
    NEXT_STEP.test(plain) ||
    (FOR_NOW.test(plain) && !CUES.decided.test(plain)) ||
    (TASK.test(plain) && !OCCASION.test(plain))
  );
}

/** "I'm on a train, never download anything" ends with the journey, unless it is said to hold each time. */
export function isCircumstantial(plain: string): boolean {
  return CIRCUMSTANCE.test(plain) && !RECURS.test(plain) && !CUES.standing.test(plain);
}

// What an agent says.

export const DIAGNOSES = anyOf`
  root cause | (?:the|real|actual) (?:cause|culprit|issue|problem|reason|catch|bug) (?:is|was) | caused by | turn(?:s|ed) out
  | ^cause | (?:fail|crash|hang|hung|happen|broke|break|occur)\w* (?:\w+ ){0,4}because | (?:is|was) (?:because|due to)`;
export const PASSED = anyOf`
  (?<!to |should |will |would |not )(?:pass(?:es|ed|ing)?(?! (?:an?|the|it|_code_|_quote_))|succeed(?:s|ed)|works|compiles|completed)
  | green | (?:is|are) gone | (?:fixes|fixed|solved|resolved) (?:it|that|this) | (?:and|now) (?:it|they|the \w+) (?:now )?\w+(?:s|ed)
  | (?:it|they) now \w+ | verified | confirmed`;
/** A slip teaches nothing, and what was recalled is known already. */
export const NOTHING_NEW = anyOf`
  typos? | my (?:mistake|bad|error|fault) | i (?:forgot|missed|accidentally|mistakenly|introduced|broke)
  | from memory | i (?:recall|remember) | memor(?:y|ies) (?:says?|notes?|shows?) | (?:earlier|previous|last) session`;
export const NARRATES = opensWith`
  (?:now,? |next,? |first,? )?(?:let me|let us|i will|i am going to|i can|want me|shall i|should i) | here is
  | you are (?:\w+ )?right | (?:perfect|great|excellent|done|sorry|good \w+|found it|i (?:see|found) the \w+)\W*$`;
export const RELEASED = anyOf`
  v?\d+\.\d+\S* (?:[^,]{1,60}, )?(?:\w+ ){0,3}(?:shipped|released|published|yanked|rolled back|is (?:out|live))
  | (?:shipped|released|published|yanked|deployed|rolled back|cut) (?:\S+ ){0,2}v?\d+\.\d+\S*`;
export const CHOSE = anyOf`
  we (?:have )?(?:chose|decided|picked|settled on|agreed|went with|are going with|are staying|opted|ruled out) | ^decision(?=:)
  | (?:was|were) (?:chosen|ruled out) | (?:chose|picked|went with|opted for) .{1,60} (?:over|instead of|rather than)`;
/** The agent takes what it was told as a rule. */
export const PROMISES = words`
  from_now_on going_forward moving_forward i_will_(?:always|remember|keep_that_in_mind) will_not_(?:happen|do_(?:it|that))_again
  ab_jetzt a_partir_de_ahora od_teraz zapamiętam впредь запомнил désormais 记住了 以后会 今後は 앞으로는`;
