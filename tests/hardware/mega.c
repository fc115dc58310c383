// An ATmega2560 under simavr, for ctypes: set ADC pins, move UART bytes, look at memory, run.
#include <simavr/avr_adc.h>
#include <simavr/avr_extint.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_hex.h>
#include <stdlib.h>
#include <string.h>

enum { ADCSRB = 0x7B, ADMUX = 0x7C, QUEUE = 1 << 16 };
static avr_t *avr;
static avr_irq_t *uart, *adc;
static uint8_t inbox[QUEUE];
static uint16_t inbox_head, inbox_tail;
static int is_full;
uint8_t outbox[QUEUE];
int outbox_size;
uint32_t millivolts[16];

static void feed(void) {
  while (!is_full && inbox_head != inbox_tail) avr_raise_irq(uart + UART_IRQ_INPUT, inbox[inbox_head++]);
}
static void on_xon(avr_irq_t *irq, uint32_t value, void *unused) { is_full = 0, feed(); }
static void on_xoff(avr_irq_t *irq, uint32_t value, void *unused) { is_full = 1; }
static void on_byte(avr_irq_t *irq, uint32_t value, void *unused) {
  if (outbox_size < QUEUE) outbox[outbox_size++] = value;
}
static void on_conversion(avr_irq_t *irq, uint32_t value, void *unused) {
  int low = avr->data[ADMUX] & 7;
  avr_raise_irq(adc + ADC_IRQ_ADC0 + low, millivolts[low + (avr->data[ADCSRB] & 8)]);
}
static void no_sleep(avr_t *unused, avr_cycle_count_t cycles) {}

void mega_reset(void) {
  avr_reset(avr);
  uint32_t flags = 0;  // no console echo, and no sleeping while the firmware polls
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
  for (int number = 0; number < 8; number++) avr_extint_set_strict_lvl_trig(avr, number, 0);
  inbox_head = inbox_tail, is_full = 0;
}

uint8_t *mega_open(const char *hex) {
  uint32_t size, start;
  uint8_t *program = read_ihex_file(hex, &size, &start);
  if (!program) return NULL;
  avr = avr_make_mcu_by_name("atmega2560");
  avr_init(avr);
  avr->frequency = 16000000, avr->vcc = avr->avcc = avr->aref = 5000, avr->sleep = no_sleep;
  avr_loadcode(avr, program, size, start);
  free(program);
  for (avr_io_t *io = avr->io_port; io; io = io->next)  // simavr 1.6 lacks the multiplexer entries of A8 to A15
    if (!strcmp(io->kind, "adc")) memcpy(((avr_adc_t *)io)->muxmode + 32, ((avr_adc_t *)io)->muxmode, 8 * sizeof(avr_adc_mux_t));
  uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  adc = avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, 0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_byte, NULL);
  avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_xon, NULL);
  avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_xoff, NULL);
  avr_irq_register_notify(adc + ADC_IRQ_OUT_TRIGGER, on_conversion, NULL);
  outbox_size = 0;
  mega_reset();
  return avr->data;
}

void mega_send(const uint8_t *bytes, int size) {
  while (size--) inbox[inbox_tail++] = *bytes++;
  feed();
}

// Runs for exactly this long on average. Returns 0 if the firmware crashed.
int mega_run(uint32_t microseconds) {
  avr_cycle_count_t start = avr->cycle / 16 * 16;
  while (avr->cycle - start < microseconds * 16ULL) {
    int state = avr_run(avr);
    if (state == cpu_Done || state == cpu_Crashed) return 0;
  }
  return 1;
}
