import { keepsTheContract } from "../contract/contract.ts";
import { adapterFor } from "./adapter.ts";
import { hasItsOwnWays } from "./own-ways.ts";
import { serverOf } from "./servers.ts";

const server = serverOf("MariaDB");
keepsTheContract(adapterFor(server));
hasItsOwnWays(server);
