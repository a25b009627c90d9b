export { awaitsReceipt, waitForReceipt as holdForReceipt } from "./receipt-wait";
