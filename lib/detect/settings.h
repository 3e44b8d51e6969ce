/* "Firmware,1.2" has the form of a row with a key. Without a wanted name, only its words tell. */
#ifndef ESN_DETECT_SETTINGS_H
#define ESN_DETECT_SETTINGS_H

#include "detect/table.h"

/* Could a row that fits still be a setting? It is data if no row follows that starts otherwise. */
bool settings_suspect(const Table *table);
/* Now that the table is found, was this line above its row a setting or units? */
bool settings_include(const Table *table, const KeptLine *line);

#endif
