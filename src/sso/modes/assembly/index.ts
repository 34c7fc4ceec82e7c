export { eliminate, solve } from "./elimination";
export { compare } from "./phase";
export { stampDevice, stampDevices, stampGrounded, stampLinks, stampShunts } from "./stamps";
