export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

export const STOP_WORDS = wordSet(`
  a about above after again against all also am an and any anything are as at be because been before being below
  between both but by can cannot could did do does doing done during each either else ever few for from further
  had has have having he her here hers herself him himself his how i if in into is it its itself just let may me
  might more most much must my myself no nor not now of on once one only onto or other our ours ourselves over own
  same shall she should so some something such than that the their theirs them themselves then there these they
  this those through to too under until upon us very was we were what whatever when where whether which while who
  whom whose why will with would you your yours yourself yourselves many oh ok okay please yeah yes hey hi thanks
  thank really im ive dont doesnt didnt isnt arent wasnt cant wont whats thats
`);

/** A base form, then the forms that no suffix rule leads back to it. */
const IRREGULAR_FORMS = `
  become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
  eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
  forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes,
  grow grew grown, hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known,
  lead led, lose lost, make made, man men, mean meant, meet met, mouse mice, pay paid, person people,
  rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, run ran, say said, see saw seen, seek sought,
  sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak spoke spoken,
  spend spent, stand stood, steal stole stolen, swim swam swum, take took taken, teach taught, tell told,
  think thought, throw threw thrown, tooth teeth, understand understood, wake woke woken, wear wore worn,
  win won, woman women, write wrote written
`;

export const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  IRREGULAR_FORMS.split(",").flatMap((group) => {
    const [base = "", ...forms] = group.trim().split(" ");
    return forms.map((form) => [form, base] as const);
  }),
);
