import { downloadModel } from "../../scripts/sandbox.ts";

export default downloadModel;
