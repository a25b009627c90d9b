/** The `model_rank` of a job whose model only its webhook URL has named. Any other word on the model overrules it. */
export const URL_MODEL_RANK = -2;
