// The closed word classes of languages other than English. Accents and case do not matter.

export interface WordLists {
  /** Interrogatives. They are function words too. */
  asking: string;
  /** Articles, pronouns, prepositions, conjunctions and auxiliaries, and steering words that are also English nouns. */
  grammar: string;
  /** Words that steer a conversation without naming a subject. */
  steering: string;
}

/** Languages that put spaces between words. */
export const SPACED: Record<string, WordLists> = {
  german: {
    asking: "wann warum was welche welchem welchen welcher welches wem wen wer weshalb wie wieso wo woher wohin womit",
    grammar: `ab aber alle allen alles als also am an auch auf aus bei beim bin bis bist bitte da damit dann darf das
      dass dein dem den denn der des dich die dies diese diesem diesen dieser dieses dir doch dort du durch dürfen ein
      eine einem einen einer eines er es etwas für gegen gibt hab habe haben hast hat hatte hier ich ihm ihn ihr ihre im
      in ins ist jede jeden jeder jedes jemand jetzt kann kannst kein keine können könnte leg los mach mal man mehr mein meine meinem
      meinen meiner mich mir mit muss müssen nach nicht nichts noch nur ob oder ohne schon sehr sein seine seit sich sie
      sind so soll sollen sollte über um und uns unser unsere unseren unter viel viele vom von vor war waren weil wenn
      werden wir wird wurde wurden zu zum zur zwischen`,
    steering: `danke dank dankeschön einmal einverstanden fertig genau gerne gut hallo ja klar klingt
      nein nochmal passt perfekt prima probier richtig sieht stimmt stopp tschüss versuch vielen warte weiter
      weitermachen`,
  },
  spanish: {
    asking: "cómo cuál cuáles cuándo cuánta cuántas cuánto cuántos dónde qué quién quiénes",
    grammar: `a al algo alguien antes aquí así aunque cada con de debe debemos deben debo del desde después el él ella
      ellos en entre era es esa ese eso esta está están estas este esto estos favor fue ha han hasta hay he la las le les lo
      los más me mi mis muy ni no nos nosotros nuestra nuestras nuestro nuestros o otra otro para pero podemos por porque
      puede pueden puedes puedo se sea ser si sin sobre solo son su sus también te tenemos tengo tiene tienen toda todas
      todo todos tu un una unas unos y ya yo`,
    steering: `acuerdo adelante adiós bien bueno claro continúa correcto espera exacto genial gracias hazlo hola
      intenta inténtalo listo muchas parece perfecto sí sigue vale ve vez`,
  },
  french: {
    asking: "combien comment où pourquoi quand que quel quelle quelles quels qui quoi",
    grammar: `à accord ai au aussi aux avec avez avons ça ce cela ces cet cette chaque dans de des doit dois donc du elle elles
      en encore entre est et été être faut il ils je la le les leur leurs lui ma mais me mes moi mon ne nos notre nous on ont ou
      par pas peut peux plus pour puis qu sa sans se ses si son sont sous suis sur ta te tes ton tous tout toute très tu
      un une vos votre vous y`,
    steering: "allez attends beaucoup bien bon bonjour essaie exactement merci non oui parfait plaît vas",
  },
  portuguese: {
    asking: "como onde porquê quais qual quando quantas quanto quantos que quem",
    grammar: `a ao aos aqui as até cada com da das de depois deve devo do dos e é ela ele eles em entre essa esse esta
      está estão este eu foi há isso isto já mais mas me meu minha muito na não nas no nos nós nossa nosso num numa o os
      ou para pela pelo pode posso por porque são se sem ser seu só sobre sua também tem temos todo todos um uma você`,
    steering: "beleza bem bom certo obrigada obrigado olá ótimo perfeito prossiga tente valeu",
  },
  italian: {
    asking: "che chi cosa dove perché quale quali quando quanti quanto",
    grammar: `a abbiamo ai al alla alle anche ci con da dal dalla degli dei del della delle deve devo di dopo e è ed gli
      ha hanno ho i il in io la le lo ma mi mia mio molto nei nel nella noi non nostro o ogni per più posso prima può
      quella quello questa questo se senza si sia sono su sua sul sulla suo tra tutti tutto un una uno`,
    steering: "aspetta avanti bene benissimo certo ciao esatto grazie ottimo perfetto procedi riprova va vai",
  },
  dutch: {
    asking: "hoe hoeveel waar waarom wanneer wat welk welke wie",
    grammar: `aan al als ben bij dan dat de deze die dit een en er geen had heb hebben heeft het hier hij ik in is je kan
      kun kunnen maar me met mijn moet moeten na naar niet nog nu of om omdat ons onze ook op over te tot tussen uit van
      voor was we wel werd wij worden wordt ze zijn zo zonder zou`,
    steering: "alsjeblieft bedankt dank doorgaan ga goed ja klopt nee oké opnieuw probeer verder",
  },
  polish: {
    asking: "co czego czemu czy czym dlaczego gdzie ile ilu jak jaka jaki jakie jakiego kiedy kto która które który",
    grammar: `a aby albo ale bardzo bez będzie bo by być był była było były ci dla do gdy go i ich ja jako je jego jej
      jeśli jest jeszcze jeżeli już każdy ktoś lub ma mam mamy mi mnie mogę moja moją moje może można mój musi muszę my na
      nad nam nas nasz nasze nie niż o od oraz po pod proszę przed przez przy są się ta tam te tę tego tej ten też to tu
      tych tylko tym u w we więc wszystkie z za ze że żeby`,
    steering:
      "cześć czekaj dalej dobra dobrze działaj dziękuję dzięki jasne kontynuuj ponownie raz spróbuj świetnie tak",
  },
  russian: {
    asking: "где зачем как какая какие каким какова какое какой когда кто куда откуда почему сколько чего чем что",
    grammar: `а без будет бы был была были было быть в вам вас во вот все всё вы для до должен должна должны его ее если
      есть ещё же за здесь и из или им их к каждый ли меня между мне мной могу моё может можно мой моя мы на над надо нам
      нас наш наша наши не ни но нужно о об он она они оно от очень перед по под пожалуйста после потому при про с со так
      также такое там тебе то только тут ты у уже через чтобы эта эти это этого этой этом этот я`,
    steering: `большое верно выглядит да давай дальше ладно нет ок отлично подожди понятно попробуй привет продолжай раз
      снова спасибо хорошо`,
  },
  korean: {
    asking: "누가 누구 누구인가요 몇 무슨 무엇 무엇을 무엇인가요 뭐 뭔가요 어디 어디에 어떤 어떻게 언제 얼마나 왜",
    grammar: `것 그 그리고 내 너무 대한 대해 더 되나요 된다 때 또는 모든 및 수 안 없다 없습니다 우리 위해 이 이것 입니다
      있고 있나요 있는 있다 있습니다 저 제 좀 주세요 줘 하나요 하는 하지만 한 한다 할 합니다 해 해야`,
    steering: `감사합니다 계속 계속해 고마워 고마워요 고맙습니다 그래 네 다시 맞아요 보세요 아니 아니요 안녕하세요
      알겠습니다 응 정말 좋습니다 좋아 좋아요 진행해`,
  },
};

/** Found anywhere in a run of letters, so it leaves out characters that are also part of many nouns, such as 能 and 会. */
export const CHINESE: WordLists = {
  asking: "为什么 為什麼 什么 什麼 怎么样 怎么办 怎么 怎麼 怎样 如何 哪里 哪个 哪些 哪 多少 多久 谁 誰",
  grammar: `的 了 吗 嗎 呢 吧 啊 呀 哦 是 我们 我們 我 你们 你 您 他们 她 它 这个 這個 这里 这些 这样 这 這 那个 那么 那
    一个 一些 一下 和 把 被 给我 很 也 可以 应该 需要 能不能 要不要 是不是 有没有 没有 不要 如果 因为 所以 但是
    或者 以及 已经 关于 通过 时候 之前 之后 现在 非常 帮我 请问`,
  steering: `好 对 不对 不 行 嗯 请 谢谢 謝謝 多谢 感谢 继续 繼續 看起来 不错 没问题 没错 太 再试 再 一次 试试 开始 明白
    知道 等等 你好 再见 完美`,
};

/** As above. The particles and endings are written in hiragana, and few nouns are. */
export const JAPANESE: WordLists = {
  asking: "なぜ なんで どうして どうやって どう どこ どの どれ どちら どんな いつ いくつ いくら 誰 何",
  grammar: `は が を に へ と で も の や か な ね よ て た だ し る れ い う っ から まで より など だけ しか くらい です
    でした でしょう ます ました ません ましょう ござい ください する すれば すべき される され させ ある あり なる なり
    なら ない なかった なく こと もの ため よう べき けど ので ばいい について として これ それ あれ この その あの ここ
    そこ みて 私 場合`,
  steering: `はい いいえ うん ええ ありがとう どうも すみません こんにちは お願い おねがい よろしく 了解 承知 大丈夫 完璧
    続け つづけ 進め 良さそう よさそう もう一度 試し 待っ わかり 分かり そう オッケー`,
};
