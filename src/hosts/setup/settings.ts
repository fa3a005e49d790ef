import { Draft, type Editable } from "../../providers/config-files/draft.ts";
import { JsonFile } from "../../providers/config-files/json.ts";
import { type Fields, fieldsOf } from "../../util/json.ts";

/** For looking up a host's switches. A malformed file has none; editing it is what reports that. */
export function settingsIn(path: string, read = (file: Editable): unknown => new JsonFile(file).get([])): Fields {
  try {
    return fieldsOf(read(new Draft(path)));
  } catch {
    return {};
  }
}
