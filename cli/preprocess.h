/* The C preprocessor, which the lexer borrows for .S files. */
#ifndef CLI_PREPROCESS_H
#define CLI_PREPROCESS_H

#include "lexer.h"

Preprocessor preprocess;

#endif
