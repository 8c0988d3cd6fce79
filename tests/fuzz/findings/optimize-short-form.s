nop; nop $127; heq $3,$4; lr $3,$4; binze $3,$4; stop 0x10
