// For node --import: lets a module in any folder import "cubby" and "playwright".
import { register } from "node:module";

register("./resolve.js", import.meta.url);
