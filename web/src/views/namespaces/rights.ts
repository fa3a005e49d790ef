// The server decides. These only keep the page from offering what it would refuse.
import { isAble, type WhoAmI } from "../../../../src/model/access.ts";

export const mayManage = (me: WhoAmI): boolean => !me.readOnly && isAble(me, "manage");

export const mayMakeTokens = (me: WhoAmI): boolean => mayManage(me) && me.admin && !me.namespaces;
